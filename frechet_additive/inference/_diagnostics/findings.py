"""What the checks of a model found, in numbers and in words."""

from dataclasses import dataclass

import pandas as pd

from ..._phrases import name_some

HIGH_CONCURVITY = 0.8
HIGH_ORDER_DEPENDENCE = 0.2


@dataclass(frozen=True, repr=False)
class Diagnostics:
    """The result of ``diagnose``.

    Attributes
    ----------
    residuals : DataFrame
        A row for each unit of positive weight, by id: its ``distance`` from its prediction, and
        whether that is ``outlying``.
    terms : DataFrame
        A row for each column: its ``kind``; its ``concurvity``, the share of its effect that the
        other terms could mimic; and, for an additive model, its ``degrees_of_freedom``.
    r2 : float
        The Fréchet R² on these rows.
    converged, n_iter : bool and int, or None
        Of the backfitting, where there is one.
    order_dependence : float or None
        The most that another order of the terms moved the predictions, as a share of the
        residuals (both root mean squares). It is 0 in a flat space, and None without transports.
    """

    residuals: pd.DataFrame
    terms: pd.DataFrame
    r2: float
    converged: bool | None = None
    n_iter: int | None = None
    order_dependence: float | None = None

    @property
    def outliers(self) -> pd.Series:
        """The distances of the outlying units, by id, the largest first."""
        return self.residuals["distance"][self.residuals["outlying"]].sort_values(ascending=False)

    def findings(self) -> list[tuple[bool, str]]:
        """Return a pair for each check: whether it passed, and what it found, in plain words."""
        found = [self._on_outliers(), self._on_concurvity()]
        if self.converged is not None:
            sweeps = f"{self.n_iter} sweep{'s' * (self.n_iter != 1)} over the predictors"
            unsettled = f"The fit did not converge in {sweeps}. Raise max_iter."
            text = f"The fit converged in {sweeps}." if self.converged else unsettled
            found.insert(0, (self.converged, text))
        if self.order_dependence == 0:
            found.append((True, "The order of the predictors does not change the fit."))
        elif self.order_dependence is not None:
            small = self.order_dependence < HIGH_ORDER_DEPENDENCE
            text = (
                "Listing the predictors in another order moves the predictions by up to "
                f"{self.order_dependence:.1%} of their typical error."
            )
            remedy = "With compose=False (and refine=True) the order does not matter."
            found.append(
                (small, f"{text}{'' if small else ' Read single effects with care.'} {remedy}")
            )
        return found

    def summary(self) -> str:
        """Return the fit's quality, its terms and the findings as text."""
        distances = self.residuals["distance"]
        return "\n".join(
            [
                f"Fréchet R² {self.r2:.3f} on {len(distances)} rows. Residual distance: median "
                f"{distances.median():.3g}, largest {distances.max():.3g}.",
                self.terms.round(2).to_string(),
                *(f"{'ok   ' if passed else 'CHECK'} {text}" for passed, text in self.findings()),
            ]
        )

    def __repr__(self) -> str:
        return self.summary()

    def _on_outliers(self) -> tuple[bool, str]:
        if self.outliers.empty:
            return True, "No observation lies unusually far from its prediction."
        return False, (
            f"Unusually far from their predictions: {len(self.outliers):,} of the "
            f"{len(self.residuals):,} observations ({name_some(self.outliers.index, 3)})."
        )

    def _on_concurvity(self) -> tuple[bool, str]:
        high = self.terms.index[self.terms["concurvity"] > HIGH_CONCURVITY]
        if high.empty:
            return True, "No predictor's effect could be largely mimicked by the others."
        return False, (
            f"The other predictors could mimic over {HIGH_CONCURVITY:.0%} of the effect of "
            f"{name_some(high)}, so the data say little about which one deserves the credit."
        )
