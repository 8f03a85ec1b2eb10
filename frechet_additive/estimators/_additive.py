"""Additive optimal transport regression (ADOPT)."""

import warnings
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from .._threads import threads_from_blas
from ..geometry import AmbientFrame, MovingFrame, frame_at
from ..means import sample_mean
from ..protocol import Array, SpaceLike
from ..smoothers import (
    AdditiveSmoother,
    Design,
    LocalLinearSmoother,
    Sample,
    choose_bandwidths,
    spline_smoother,
    useless_terms,
)
from ._adopt.backfitting import backfit, published_sweeps
from ._adopt.combination import Fit, best_fit, check_fit, summed_fit
from ._adopt.divergence import DivergenceError
from ._adopt.refinement import refined_sweeps
from ._adopt.term_transport import TermTransport
from ._base import FrechetRegressor
from ._input.bandwidth import per_predictor
from ._input.training import Training


class AdditiveFrechetRegressor(FrechetRegressor):
    """Let each predictor transport a base point, by an amount that is smooth in the predictor.

    The model is Y = [T_1(x_1) ⊕ … ⊕ T_p(x_p) ⊕ ε](μ) of Song and Müller. Beyond its training
    range a smooth term holds its last value, and a linear one goes on.

    Parameters
    ----------
    space : str or GeodesicTransportSpace
    terms : dict, optional
        Maps a column to "smooth", "linear", "categorical" or ``Periodic(period)``. Other
        columns are categorical if they hold text, linear if they take two values, else smooth.
    smoother : {"spline", "local_linear"}
    bandwidth : float, sequence or dict, optional
        The Gaussian bandwidths of "local_linear". By default, from 5-fold cross-validation.
    refine : bool
        Estimate the base point, remove the bias of curved spaces and, with splines, shrink
        to a low rank. ``smoother="local_linear", refine=False`` is the paper's Algorithm 1.
    compose : "auto" or bool
        With ``refine``, whether the transports act one after another, as in the paper, or at
        once, by the sum of their tangent vectors. "auto" keeps whichever fits better, and on
        a sphere also tries their sum in the space around it.
    select : bool
        Shrink terms that explain nothing, given the others, to the identity.
    solver : str or solver
        The ``method`` of ``frechet_mean``.
    tol : float
        Stop when a sweep's mean squared change is below this share of the Fréchet variance.
        With ``refine``, also when it gains under a tenth of the sampling variance.
    max_iter : int
        The most sweeps.

    Attributes
    ----------
    base_point_ : array
    terms_ : dict
        Each column's kind. One that is constant, or a copy of an earlier one, is "constant".
    transports_ : dict
        Each column's ``TermTransport``.
    degrees_of_freedom_ : dict
        Each term's effective degrees of freedom, in its most flexible direction.
    selected_ : list
        The columns whose transport is not the identity by ``select`` or by being constant.
    combination_ : {"composed", "tangent", "ambient"}
        How the terms combine.
    bandwidth_ : array of shape (p,)
        Only for "local_linear".
    history_ : array of shape (n_iter_,)
        The mean squared change of the fitted points in each sweep.
    converged_ : bool

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(size=(200, 2))
    >>> quantiles = np.sin(3 * X[:, :1]) + (1 + X[:, 1:]) * np.linspace(-1, 1, 20)
    >>> model = AdditiveFrechetRegressor("wasserstein").fit(X, quantiles)
    >>> round(model.score(X, quantiles), 3)
    1.0
    """

    def __init__(
        self,
        space: SpaceLike,
        terms: Any = None,
        smoother: str = "spline",
        bandwidth: Any = None,
        refine: bool = True,
        *,
        compose: bool | str = "auto",
        select: bool = False,
        solver: Any = "auto",
        tol: float = 1e-9,
        max_iter: int = 200,
    ) -> None:
        self.space = space
        self.terms = terms
        self.smoother = smoother
        self.bandwidth = bandwidth
        self.refine = refine
        self.compose = compose
        self.select = select
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter

    @property
    def base_point_(self) -> Array:
        """The point μ on which the transports act."""
        return np.asarray(self.geometry_.decode(self.model_.frame.base[None])[0])

    @property
    def transports_(self) -> dict[Any, TermTransport]:
        """Each column's transport, as a function of its values."""
        return {p.name: TermTransport(self.model_, j, p) for j, p in enumerate(self.predictors_)}

    def summary(self) -> str:
        """Describe the fit: its terms and its convergence. ``fa.diagnose`` adds the residuals."""
        terms = pd.DataFrame({"term": self.terms_, "degrees of freedom": self.degrees_of_freedom_})
        outcome = "Converged" if self.converged_ else "Did not converge"
        return (
            f"Additive fit in {self.space_!r}; combination of the terms: {self.combination_}.\n"
            f"{outcome} in {self.n_iter_} sweep(s).\n{terms.round(1).to_string()}"
        )

    @threads_from_blas()
    def _fit(self, training: Training) -> None:
        self._check_parameters()
        geometry, points, sample = training.geometry, training.points, training.sample
        frame = frame_at(
            geometry, sample_mean(geometry, points, sample.weights, self.solver), points
        )
        responses = frame.coordinates(points)
        if np.array_equal(points[0], points[-1]) and (points == points[0]).all():
            responses[:] = 0  # nothing but the rounding of the mean
        if self.select:
            sample = sample.without(useless_terms(sample, responses))
        self.selected_ = [
            name
            for name, term in zip(self.terms_, sample.terms, strict=True)
            if term.kind != "constant"
        ]
        if self.smoother == "local_linear":
            self.bandwidth_ = self._bandwidths(sample, responses)
        smoother = self._smoother(sample, responses)
        del responses

        # The joint fit in the tangent space starts the sweeps. In a flat space it is their end.
        summed = summed_fit(frame, smoother)
        if not (smoother.cross.any() and self._needs_sweeps(smoother)):
            self._record(summed, [0.0])
        elif self.refine and self.compose == "auto":
            fits, history = [summed, *self._ambient_fits(points, sample)], [0.0]
            with suppress(DivergenceError):  # a sum then stands in for the composition
                composed, history = self._backfit(frame, points, smoother)
                fits.insert(0, composed)
            self._record(best_fit(fits, points, sample.weights), history)
        else:
            composed, history = self._backfit(frame, points, smoother)
            # Algorithm 1 has a bias, and is allowed more.
            check_fit(composed, summed, points, sample.weights, 0.25 if self.refine else 1.0)
            self._record(composed, history)

    def _record(self, best: Fit, history: list[float]) -> None:
        self.model_, self.converged_ = best.model, best.converged
        self.combination_ = "composed" if self.geometry_.flat else best.model.combination
        self.degrees_of_freedom_ = dict(
            zip(self.terms_, best.degrees_of_freedom.tolist(), strict=True)
        )
        self.history_, self.n_iter_ = np.array(history), len(history)
        if not self.converged_:
            recent = history[len(history) * 3 // 4 :]
            stalled = len(recent) > 4 and recent[-1] > recent[0] / 2
            remedy = "The changes have stopped shrinking, so" if stalled else "Raise max_iter, or"
            warnings.warn(
                f"Backfitting did not converge in {self.max_iter} sweeps: the last one still "
                f"changed the fit by {history[-1]:.3g}. {remedy} use refine=True.",
                ConvergenceWarning,
                stacklevel=5,
            )

    def _bandwidths(self, sample: Sample, responses: Array) -> Array:
        if self.bandwidth is None:
            return choose_bandwidths(sample, responses)
        curved = [term.curved for term in sample.terms]
        given = per_predictor(self.bandwidth, dict(zip(self.terms_, curved, strict=True)))
        return np.where(curved, given, np.inf)

    def _smoother(self, sample: Sample, responses: Array) -> AdditiveSmoother:
        if self.smoother == "spline":
            return spline_smoother(sample, responses, low_rank=self.refine)
        return LocalLinearSmoother(sample, responses, self.bandwidth_)

    def _needs_sweeps(self, smoother: AdditiveSmoother) -> bool:
        flat = self.geometry_.flat
        if self.refine:
            return not flat and self.compose is not False
        # The paper projects its means, which the joint fit does not.
        return not flat or self.geometry_.constrained or not smoother.settled

    def _backfit(
        self, frame: MovingFrame, points: Array, smoother: AdditiveSmoother
    ) -> tuple[Fit, list[float]]:
        weights = smoother.sample.weights
        if self.refine:
            sweeps = refined_sweeps(frame, points, smoother)
        else:
            sweeps = published_sweeps(frame, points, smoother, self.solver)
        last, history, converged = backfit(sweeps, frame, points, weights, self.tol, self.max_iter)
        fit = Fit(last.model, smoother.design, last.degrees_of_freedom, converged, last.fitted)
        return fit, history

    def _ambient_fits(self, points: Array, sample: Sample) -> list[Fit]:
        """Return the sum of the terms in the vector space around the space, if it has one."""
        if not self.geometry_.embedded:
            return []
        frame = AmbientFrame.of(self.geometry_, points, sample.weights)
        return [summed_fit(frame, self._smoother(sample, frame.coordinates(points)))]

    def _predict(self, X: Array) -> tuple[Array, None]:
        return self.model_.predict(Design(self.model_.bases, X)), None

    def _check_parameters(self) -> None:
        rules = {
            "smoother": (self.smoother in ("spline", "local_linear"), '"spline" or "local_linear"'),
            "bandwidth": (
                self.bandwidth is None or self.smoother != "spline",
                'None, or smoother="local_linear"',
            ),
            "refine": (self.refine in (True, False), "True or False"),
            "select": (self.select in (True, False), "True or False"),
            "compose": (
                self.compose in ("auto", True) or (self.compose is False and self.refine),
                '"auto", True or, with refine, False',
            ),
            "tol": (isinstance(self.tol, Real) and self.tol >= 0, "a number that is not negative"),
            "max_iter": (
                isinstance(self.max_iter, Integral) and self.max_iter > 0,
                "a positive integer",
            ),
        }
        for name, (holds, remedy) in rules.items():
            if not holds:
                raise ValueError(f"{name} is {getattr(self, name)!r}. Use {remedy}.")
