"""The additive model itself (equation 7): a base point and one transport for each predictor."""

from dataclasses import dataclass

import numpy as np

from ..._blocks import row_batches
from ...geometry import AmbientFrame, Frame, Geometry, MovingFrame
from ...protocol import Array
from ...smoothers import Basis, Design


def mean_square_distance(geometry: Geometry, weights: Array, a: Array, b: Array) -> float:
    """Return Σ w d²(a, b), for points b and as many points a, or one."""

    def part(blocks: list[slice]) -> float:
        pairs = ((a if a.ndim < b.ndim else a[rows], b[rows], weights[rows]) for rows in blocks)
        return sum(float(w @ geometry.distance(first, second) ** 2) for first, second, w in pairs)

    return sum(geometry.each(part, row_batches(len(b), b[0].size)))


@dataclass(frozen=True)
class AdditiveModel:
    """Transports T_j(x) = Γ(centres[j], g_j(x), ·) that act on the frame's base point.

    The target g_j(x) is the point whose coordinates in ``frame`` are term j's basis at x times
    its rows of ``coefficients`` (K, D). So the model holds no training data.

    If ``composed``, the prediction is T_1 ⊕ … ⊕ T_p applied to the base point, T_1 first. If not,
    the transports act at once: their tangent vectors add. In a flat space the two agree.
    """

    frame: Frame
    bases: tuple[Basis, ...]
    coefficients: Array
    centres: Array
    composed: bool

    @classmethod
    def centred(
        cls, frame: Frame, bases: tuple[Basis, ...], coefficients: Array, composed: bool
    ) -> AdditiveModel:
        """Return the model of terms that average to zero, whose Fréchet mean is the base point."""
        return cls(
            frame, bases, coefficients, np.repeat(frame.base[None], len(bases), axis=0), composed
        )

    @classmethod
    def about(
        cls, frame: MovingFrame, offset: Array, bases: tuple[Basis, ...], coefficients: Array
    ) -> AdditiveModel:
        """Return the composed model of such terms, carried to a base point at an offset (D,)."""
        moved, carried = frame.moved(frame.geometry.project(frame.points(offset)), coefficients)
        return cls.centred(moved, bases, carried, composed=True)

    @property
    def combination(self) -> str:
        """How the terms combine: "composed", or by a sum in the "tangent" or "ambient" space."""
        summed = "ambient" if isinstance(self.frame, AmbientFrame) else "tangent"
        return "composed" if self.composed else summed

    def targets(self, design: Design, term: int, rows: slice = slice(None)) -> Array:
        """Return g_j at the rows of a design."""
        return self.frame.points(design.times(self.coefficients, term, rows))

    def predict(self, design: Design) -> Array:
        """Return the working points, not projected, at the rows of a design."""
        geometry = self.frame.geometry
        predictions = np.empty((len(design), *geometry.shape))

        def fill(blocks: list[slice]) -> None:
            for rows in blocks:
                predictions[rows] = self.predict_rows(design, rows)

        geometry.each(fill, row_batches(len(design), self.frame.base.size))
        return predictions

    def predict_rows(self, design: Design, rows: slice) -> Array:
        """Return ``predict`` at one block of rows."""
        geometry, points = self.frame.geometry, self.frame.base
        if not self.composed:
            return self.frame.points(design.times(self.coefficients, rows=rows))
        for term, centre in enumerate(self.centres):
            targets = self.targets(design, term, rows)
            direct = term == 0 and (centre == points).all()  # Γ(a, b, a) = b
            points = targets if direct else geometry.transport(centre, targets, points)
        return points
