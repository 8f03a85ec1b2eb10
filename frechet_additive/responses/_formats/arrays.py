"""NumPy's files, loaded without pickle, and the roles of the arrays in them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ..._files import existing_file, is_path, naming_damage, open_archive
from ..._phrases import name_some, quoted
from ...limits import check_size
from ...protocol import Array
from .._text.names import as_text, folded


def is_array_file(data: Any) -> bool:
    """Tell whether the data is the path of a .npy or .npz file."""
    return is_path(data) and Path(data).suffix.lower() in (".npy", ".npz")


class ArrayFile:
    """The arrays of a .npy or .npz file. Each is given one role, by its name or its shape."""

    def __init__(self, name: Any) -> None:
        self.path = existing_file(name)
        check_size(str(self.path), self.path.stat().st_size)
        faults = MemoryError, SyntaxError, TokenError, TypeError  # from NumPy's header parser
        with naming_damage(self.path, *faults), self.path.open("rb") as stream:
            with self._refusing_objects():
                loaded = np.load(stream, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                loaded = {"array": loaded}
            else:
                open_archive(self.path).close()
            with self._refusing_objects():
                self.arrays = dict(loaded)

    @contextmanager
    def _refusing_objects(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ValueError(
                f"{self.path} is cut short, or holds Python objects, which could run code and "
                "are never loaded. Save numbers, and ids converted by .astype(str)."
            ) from error

    def take(self, option: str, key: Any, fits: Callable[[Array], bool]) -> Array:
        """Remove and return the array that the user named, or else the only one that fits."""
        fitting = [name for name, array in self.arrays.items() if fits(np.asarray(array))]
        chosen = fitting if key is None else [name for name in fitting if name == key]
        if len(chosen) != 1:
            shapes = [f'"{name}" {np.shape(array)}' for name, array in self.arrays.items()]
            raise ValueError(
                f"{self.path} does not show which array is the {option}. Pass {option}= with the "
                f"name of one whose shape fits; the file has {name_some(shapes)}."
            )
        return np.asarray(self.arrays.pop(chosen[0]))

    def ids_and_labels(self, id: Any, labels: Any, count: int, size: int) -> tuple[Any, Any]:
        """Return the names of ``count`` units and of ``size`` variables, where the file has any."""
        if isinstance(labels, str):
            labels = self.take("labels", labels, lambda array: array.shape == (size,))
        if id is None or isinstance(id, str):
            # The predictors' column "subject" is as a rule the array "subjects".
            wanted = id and (folded(id), folded(id) + "s")
            named = [name for name in self.arrays if folded(name) in (wanted or ("id", "ids"))]
            if named:
                id = self.take("id", named[0], lambda array: array.shape == (count,))
            else:
                id = self._names("id", count, sure=count != size or labels is not None)
        if labels is None:
            labels = self._names("labels", size, sure=True)
        return id, None if labels is None else [as_text(label) for label in labels]

    def _names(self, option: str, count: int, sure: bool) -> Array | None:
        def fits(array: Array) -> bool:
            whole = array.dtype.kind == "f" and np.array_equal(array, np.round(array))
            return array.shape == (count,) and (whole or array.dtype.kind in "USiuM")

        fitting = [name for name, array in self.arrays.items() if fits(np.asarray(array))]
        if fitting and not sure:
            raise ValueError(
                f"In {self.path}, {name_some(quoted(fitting))} could name the units or the "
                "variables. Pass id= or labels= with the name of an array."
            )
        return self.take(option, None, fits) if fitting else None
