"""The solvers that users can ask for by name."""

from difflib import get_close_matches
from typing import Any

from .accelerated import AcceleratedDescent
from .gradient_descent import GradientDescent
from .pymanopt_solvers import ConjugateGradient, SteepestDescent, TrustRegions
from .solver import Solver
from .stochastic import RSGD, RSPIDER, RSRG, RSVRG

SOLVERS: dict[str, type[Solver]] = {
    "accelerated": AcceleratedDescent,
    "steepest_descent": SteepestDescent,
    "conjugate_gradient": ConjugateGradient,
    "trust_regions": TrustRegions,
    "gradient_descent": GradientDescent,
    "rsgd": RSGD,
    "rsvrg": RSVRG,
    "rsrg": RSRG,
    "rspider": RSPIDER,
}


def resolve_solver(method: Any) -> Solver | None:
    """Return the solver that a name or an instance stands for, and None for "auto"."""
    if isinstance(method, Solver):
        return method
    if not isinstance(method, str):
        raise TypeError(
            f"{method!r} is not a solver. Pass a name, or an instance such as fa.means.RSVRG()."
        )
    if method != "auto" and method not in SOLVERS:
        near = "".join(
            f'Did you mean "{m}"? ' for m in get_close_matches(method.lower(), SOLVERS, 1)
        )
        raise ValueError(f'Unknown solver "{method}". {near}Choose auto, {", ".join(SOLVERS)}.')
    return None if method == "auto" else SOLVERS[method]()
