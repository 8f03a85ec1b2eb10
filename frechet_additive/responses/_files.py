"""Opening users' files within the stated limits."""

import bz2
import gzip
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import name_some

DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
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


def check_size(what: str, size: int, limit: int | None = None) -> None:
    """Refuse data of more bytes than the limit."""
    limit = limits.MAX_UNPACKED_BYTES if limit is None else limit
    if size > limit:
        raise ValueError(
            f"{what} would take more than the limit of {limit / 2**20:,.0f} MiB. Split the data, "
            "or keep only the part that you need."
        )


def check_archive(path: Path, limit: int | None = None) -> None:
    """Refuse a zip archive by the sizes it states, which ``zipfile`` never reads past."""
    with zipfile.ZipFile(path) as archive:
        check_size(f"{path}, unpacked,", sum(item.file_size for item in archive.filelist), limit)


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


def unpack(path: Path) -> bytes:
    """Return the content of a file, which may be compressed or alone in a zip archive."""
    suffix = path.suffix.lower()
    check_size(str(path), path.stat().st_size)
    with naming_damage(path):
        if suffix == ".zip":
            return _only_member(path)
        if suffix not in DECOMPRESSORS:
            return path.read_bytes()
        blocks, size = [], 0
        with path.open("rb") as file, DECOMPRESSORS[suffix](file) as stream:
            while block := stream.read(2**22):
                size += len(block)
                plausible = max(limits.ANY_RATIO_BYTES, limits.MAX_COMPRESSION_RATIO * file.tell())
                check_size(f"{path}, unpacked,", size, min(plausible, limits.MAX_UNPACKED_BYTES))
                blocks.append(block)
        return b"".join(blocks)


def _only_member(path: Path) -> bytes:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith(("/", ".DS_Store"))]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise ValueError(
                f"{path} holds {len(names)} files, not one: {name_some(names)}. Unpack the one "
                "that you need."
            )
        return archive.read(names[0])
