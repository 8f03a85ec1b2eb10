"""One law tried on one triple of points: guarded calls of the space, and the verdicts."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ..geometry import find_faults
from ..protocol import Array


class BrokenLawError(AssertionError):
    """A space breaks the law named in ``law``, on the points whose positions are in ``rows``."""

    def __init__(self, message: str, law: str = "", rows: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.law = law
        self.rows = rows


@dataclass(frozen=True)
class Trial:
    """A law's view of a space.

    Attributes
    ----------
    rows : tuple of int
        The positions of the points a, b and c.
    spread : float
        The mean distance between the points.
    tolerance : float
        The largest error that passes, as a share of the spread.
    """

    space: Any
    points: Array
    law: str
    rows: tuple[int, ...]
    spread: float
    tolerance: float

    def call(self, method: str, *arguments: Any, shape: tuple[int, ...] | None = None) -> Array:
        """Call a method, which must keep its arguments and return finite numbers of this shape."""
        copies = [np.copy(x) if isinstance(x, np.ndarray) else np.float64(x) for x in arguments]
        try:
            result = np.asarray(getattr(self.space, method)(*copies), dtype=float)
        except Exception as error:
            self.fail(
                f"{method} raised {type(error).__name__}: {str(error).rstrip('.')}", cause=error
            )
        if not all(map(np.array_equal, arguments, copies, strict=True)):
            self.fail(f"{method} wrote into an argument. Work on a copy", "unchanged arguments")
        if shape is not None and result.shape != shape:
            law = self.law if self.law == "batching" else "result shapes"
            self.fail(f"{method} returned shape {result.shape}, not {shape}", law)
        if not np.isfinite(result).all():
            self.fail(
                f"{method} returned NaN or infinity in the test of {self.law}. Look for 0 / 0 "
                "at equal points, and for arccos or a root just outside its range",
                "finite results",
            )
        return result

    def distance(self, a: Array, b: Array) -> float:
        """Return the distance between two points."""
        return float(self.call("distance", a, b, shape=()))

    def geodesic(self, a: Array, b: Array, t: float) -> Array:
        """Return one point of a geodesic."""
        return self.call("geodesic", a, b, t, shape=a.shape)

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return Γ(a, b, c) for single points."""
        return self.call("transport", a, b, c, shape=a.shape)

    def project(self, point: Array) -> Array:
        """Project a point, if the space has constraints."""
        if not hasattr(self.space, "project"):
            return point
        return self.call("project", point, shape=point.shape)

    def at_most(self, error: float, claim: str) -> None:
        """Require that a claim is missed by no more than the tolerance, in units of distance."""
        if not error <= self.tolerance * self.spread:
            self.fail(
                f"{claim} is off by {error:.3g}. The points lie about {self.spread:.3g} apart, "
                f"so {self.tolerance * self.spread:.1g} is allowed"
            )

    def same(self, found: Array, expected: Array, claim: str) -> None:
        """Require that two points coincide. Their arrays may differ, as 0 and 2π do."""
        self.at_most(self.distance(found, expected), claim)

    def valid(self, point: Array, what: str) -> None:
        """Require that the space's own ``faults`` accepts a result."""
        for fault in find_faults(self.space, point[None]).values():
            self.fail(f"{what} {fault.rstrip('.')}")

    def fail(self, finding: str, law: str = "", cause: Exception | None = None) -> NoReturn:
        """Raise the error that names the law and the points."""
        law = law or self.law
        named = ", ".join(f"{x} = points[{row}]" for x, row in zip("abc", self.rows, strict=True))
        raise BrokenLawError(
            f'{type(self.space).__name__} breaks the law "{law}" with {named}: {finding}.',
            law,
            self.rows,
        ) from cause
