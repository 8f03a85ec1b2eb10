"""What the built-in spaces share: parameters in scikit-learn's style."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._signatures import arguments_of, class_parameters
from ...protocol import Array


class Space:
    """An optional base for batched spaces, which gives them ``get_params`` and a ``repr``.

    A subclass stores each argument of ``__init__``, unchanged, under the same name.
    """

    batched = True
    point_ndim = 1

    def __init__(self) -> None:
        pass

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments that rebuild this space."""
        return arguments_of(self)

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place."""
        vars(self).update(vars(type(self)(**(self.get_params() | params))))
        return self

    def per_point(self, numbers: ArrayLike) -> Array:
        """Shape one number for each point, such as ``t``, so that it multiplies points."""
        return np.asarray(numbers, dtype=float)[(..., *[None] * self.point_ndim)]

    def __repr__(self) -> str:
        defaults = class_parameters(type(self))
        with np.printoptions(threshold=6, edgeitems=2):
            changed = [
                f"{name}={value!r}"
                for name, value in self.get_params().items()
                if repr(value) != repr(defaults[name].default)
            ]
        return f"{type(self).__name__}({', '.join(changed)})"
