"""Sweeps that run away, as when two terms have large effects that cancel only in a sum."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import RowsError

# A mean squared distance of so many Fréchet variances belongs to no fit of the data.
RUNAWAY = 10


class DivergenceError(ValueError):
    """The composed transports led far from the data, or out of the space."""

    def __str__(self) -> str:
        return (
            f"The composition of the terms diverged: {self.args[0]}. Drop predictors that others "
            'nearly determine, or use refine=True with compose="auto".'
        )


def check_distance(mean_square: float, variance: float, most: float = RUNAWAY) -> None:
    """Refuse a fit that has moved, or lies, too many Fréchet variances away."""
    if not mean_square <= most * variance:
        raise DivergenceError("the fitted points lie far from the data")


@contextmanager
def watching_for_divergence() -> Iterator[None]:
    """Take a ``ValueError`` as the space's way of saying that a step has left it."""
    try:
        yield
    except RowsError, DivergenceError:
        raise
    except ValueError as error:
        raise DivergenceError(f"a step left the space ({error})") from error
