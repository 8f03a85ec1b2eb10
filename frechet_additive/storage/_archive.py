"""The container: a zip of one JSON document and the arrays that it refers to."""

import json
import os
import zipfile
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from .._atomic import written_whole
from .._files import naming_damage, open_archive
from ..limits import check_size
from ..protocol import Array

KIND = "frechet-additive model"
FORMAT = 1
DOCUMENT = "model.json"
read_npy: Callable[..., Array] = np.lib.format.read_array  # np.load would rewind each member


def write_archive(document: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """Write a document whose leaves may be arrays. One document always gives the same bytes."""
    arrays: dict[str, Array] = {}

    def refer(array: Array) -> dict[str, str]:
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = array
        return {"npy": name}

    header = {"kind": KIND, "format": FORMAT, "written_by": _release()}
    text = json.dumps(header | document, default=refer, allow_nan=False)
    check_size("The model's labels and levels", len(text), limits.MAX_MODEL_JSON_BYTES)
    with written_whole(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(zipfile.ZipInfo(DOCUMENT), text, zipfile.ZIP_DEFLATED)
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        check_size("The model", draft.stat().st_size + len(text))  # or it would never load


def read_archive(path: Path) -> dict[str, Any]:
    """Return the document with its arrays in place."""
    with path.open("rb") as file:
        start = file.read(2)
    if start != b"PK":
        cause = {b"": "it is empty", b"\x80": "it is a pickle, which could run code"}
        raise _foreign(path, cause.get(start[:1], "it is no zip archive"))
    with naming_damage(path):
        archive = open_archive(path)
    with archive:
        if DOCUMENT not in archive.namelist():
            raise _foreign(path, f"it has no {DOCUMENT}")
        size = archive.getinfo(DOCUMENT).file_size
        check_size(f"The JSON of {path}", size, limits.MAX_MODEL_JSON_BYTES)
        with naming_damage(path, ValueError), archive.open(DOCUMENT) as member:
            text = member.read(size)
            header = json.loads(text)
        _check_header(header, path)

        @cache
        def fetch(name: str) -> Array:
            with archive.open(name) as member:
                array = read_npy(member, allow_pickle=False)
                if member.read(1):  # and reaching the end verifies the checksum
                    raise ValueError(f"{name} is longer than its shape")
            return array

        with naming_damage(path, Exception):  # NumPy's header parser has errors of many types
            document: dict[str, Any] = json.loads(
                text, object_hook=lambda node: fetch(node["npy"]) if [*node] == ["npy"] else node
            )
    return document


@cache  # each look-up parses the distribution's metadata, README included
def _release() -> str:
    return version("frechet-additive")


def _check_header(header: Any, path: Path) -> None:
    if not isinstance(header, dict) or header.get("kind") != KIND:
        raise _foreign(path, f"its {DOCUMENT} is another program's")
    number = header.get("format")
    if type(number) is not int or number < 1:
        raise _foreign(path, "it states no format")
    if number > FORMAT:
        raise ValueError(
            f"{path} has format {number}, from frechet-additive {header.get('written_by')}, and "
            f"this release reads up to format {FORMAT}. Upgrade frechet-additive."
        )


def _foreign(path: Path, cause: str) -> ValueError:
    return ValueError(
        f"{path} is not a saved model: {cause}. Pass a file written by fa.save or by "
        "frechet-additive fit."
    )
