"""Files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile


def writable(name: str | os.PathLike[str]) -> Path:
    """Return the real path of a file that can be written, or say why it cannot."""
    path = _target(name)
    with _naming(name), TemporaryFile(dir=path.parent):
        return path


def _target(name: str | os.PathLike[str]) -> Path:
    """Return the real path of a file, unless its name already shows that it cannot be written."""
    path = Path(name).expanduser().resolve()
    if os.fspath(name).endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
        raise OSError(f"Cannot write {name}: it is a folder or a device. Name a file.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {name}: there is no folder {path.parent}. Make it.")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(f"Cannot write {name}: it is read-only. Choose another name.")
    return path


@contextmanager
def written_whole(name: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield the path of a draft, which takes the file's place only if the block succeeds."""
    path = _target(name)
    # In a folder of its own the draft keeps the file's name, which compressed files record.
    with _naming(name), TemporaryDirectory(prefix=".draft-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


@contextmanager
def _naming(name: str | os.PathLike[str]) -> Iterator[None]:
    """Make the system's errors name the user's file, and not a temporary one."""
    try:
        yield
    except OSError as error:
        raise type(error)(
            f"Cannot write {name}: {error.strerror or error}. Nothing was changed; write elsewhere."
        ) from error
