"""Unpacking compressed files within the stated limits."""

import bz2
import gzip
import lzma
from pathlib import Path
from typing import Any

from ... import limits
from ..._files import naming_damage, open_archive
from ..._phrases import name_some
from ...limits import check_size

DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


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
    with open_archive(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith(("/", ".DS_Store"))]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise ValueError(
                f"{path} holds {len(names)} files, not one: {name_some(names)}. Unpack the one "
                "that you need."
            )
        return archive.read(names[0])
