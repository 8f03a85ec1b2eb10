"""Opening users' files: those that are absent, too large or damaged get an error that says so."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .limits import check_size

DAMAGE = (EOFError, OSError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def is_path(data: Any) -> bool:
    """Tell whether the data is given by its file's name."""
    return isinstance(data, str | os.PathLike)


def existing_file(name: str | os.PathLike[str]) -> Path:
    """Return the path of a file that exists."""
    path = Path(name).expanduser()
    if not path.exists() or path.is_dir():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    return path


def open_archive(path: Path, limit: int | None = None) -> zipfile.ZipFile:
    """Open a zip archive, or refuse it by the sizes it states, which ``zipfile`` never exceeds."""
    with ExitStack() as on_refusal:
        archive = on_refusal.enter_context(zipfile.ZipFile(path))
        check_size(f"{path}, unpacked,", sum(item.file_size for item in archive.filelist), limit)
        on_refusal.pop_all()
    return archive


@contextmanager
def naming_damage(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Turn the errors of unpacking a file into one that names it."""
    try:
        yield
    except PermissionError:
        raise
    except DAMAGE + faults as error:
        raise ValueError(
            f"{path} is damaged, or is not what its extension says ({error}). Save it again."
        ) from error
