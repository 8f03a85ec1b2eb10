"""The result of every conversion: a stack of points that knows its ids and labels."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..protocol import Array, SpaceLike


class Responses:
    """Points of a space, one in each row, which NumPy and scikit-learn treat as an array.

    Parameters
    ----------
    points : array of shape (n, ...)
    ids : n names, optional
        The unit of each row. They are kept as text.
    labels : sequence, optional
        The labels of a point's last axis: quantile levels, region names.
    space : str or space, optional
        The space that the points were checked against.

    Attributes
    ----------
    notes : list of str
        What was dropped or repaired at the user's request.
    dropped : list
        The ids of the dropped units or, without ids, their positions in the input.
    source_columns : list of str
        The columns that the points came from, which are therefore no predictors.

    Examples
    --------
    >>> y = Responses([[1, 2], [3, 5], [0, 4]], ids=["a", "b", "c"], labels=[0.25, 0.75])
    >>> y[[2, 0]].ids
    ['c', 'a']
    >>> y[1]
    array([3., 5.])
    """

    def __init__(
        self,
        points: ArrayLike,
        ids: Iterable[Any] | None = None,
        labels: Iterable[Any] | None = None,
        space: SpaceLike | None = None,
    ) -> None:
        self.points: Array = np.asarray(points, dtype=float)
        self.ids = None if ids is None else [str(name) for name in ids]
        self.labels = None if labels is None else np.asarray(list(labels)).tolist()
        self.space = space
        self.notes: list[str] = []
        self.dropped: list[Any] = []
        self.source_columns: list[str] = []
        for name, given, axis in ("ids", self.ids, 0), ("labels", self.labels, -1):
            if given is not None and len(given) != self.shape[axis]:
                raise ValueError(
                    f"There are {len(given)} {name} for points of shape {self.shape}. "
                    f"Give {self.shape[axis]}."
                )

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of units, then the shape of one point."""
        return self.points.shape

    @property
    def ndim(self) -> int:
        """The number of axes, that of the units included."""
        return self.points.ndim

    @property
    def dtype(self) -> np.dtype[Any]:
        """Always float64."""
        return self.points.dtype

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.points, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[Array]:
        return iter(self.points)

    def __getitem__(self, key: Any) -> Any:
        """Return ``Responses`` for a choice of rows, and a plain array for any other index."""
        if isinstance(key, tuple):
            whole = (
                part is ... or (isinstance(part, slice) and part == slice(None)) for part in key[1:]
            )
            if not key or key[0] is ... or not all(whole):
                return self.points[key]
            key = key[0]
        rows = np.arange(len(self))[key] if np.ndim(key) <= 1 else None
        if rows is None or rows.ndim != 1:
            return self.points[key]
        ids = None if self.ids is None else [self.ids[row] for row in rows]
        chosen = Responses(self.points[rows], ids, self.labels, self.space)
        chosen.notes, chosen.source_columns = list(self.notes), self.source_columns
        chosen.dropped = [] if ids is None else list(self.dropped)
        return chosen

    def __repr__(self) -> str:
        named = "without ids" if self.ids is None else "with ids"
        return "\n".join(
            [f"Responses: {len(self)} of shape {self.shape[1:]}, {named}", *self.notes]
        )
