"""Checks on what a file holds. Compiled loops trust shapes, so none may go unchecked."""

from typing import Any

import numpy as np

from ..protocol import Array


def require(holds: Any, fault: str) -> None:
    """Refuse a file's content, naming the fault."""
    if not holds:
        raise ValueError(fault)


def numbers(record: dict[str, Any], key: str, *shape: int | None, finite: bool = True) -> Array:
    """Return a float64 array in its own memory order. None stands for any length."""
    array = record[key]
    if not (isinstance(array, np.ndarray) and array.dtype.kind == "f" and array.itemsize == 8):
        raise ValueError(f'"{key}" is no array of float64')
    if array.ndim != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    ):
        expected = str(shape).replace("None", "any")
        raise ValueError(f'"{key}" has shape {array.shape}, not {expected}')
    require(not finite or np.isfinite(array).all(), f'"{key}" holds NaN or infinity')
    return np.asarray(array, dtype=float)


def flag(record: dict[str, Any], key: str) -> bool:
    """Return a truth value."""
    require(isinstance(record[key], bool), f'"{key}" is neither true nor false')
    return bool(record[key])
