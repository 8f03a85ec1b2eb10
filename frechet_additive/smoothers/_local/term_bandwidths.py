"""The bandwidth of each local-linear term, by 5-fold cross-validation on its partial residuals."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from .._bases import Spline
from .._design import Design, slices
from .._sample import Sample
from .._terms import Term
from .smoother import node_weights

FOLDS = 5
CANDIDATES = 14
GRIDS = (8, 32), (3, 50)  # the rows for each piece of a grid, and its fewest pieces
# Passes of backfitting over the terms: first at a middling bandwidth, then with a choice in each.
FIRST_PASSES = 2
MOST_CHOICES = 4


def choose_bandwidths(sample: Sample, responses: Array) -> Array:
    """Return each term's bandwidth for centred responses (n, D). A straight term's is infinite."""
    folds = sample.folds(responses, FOLDS)
    order, rows = np.argsort(folds), slices(np.bincount(folds).tolist())
    weights, responses = sample.weights[order], _narrowed(responses)[order]
    # A coarse grid is quicker, and will do unless some term wants the finest bandwidth that it has.
    coarse, fine = (min(max(len(sample) // each, least), 100) for each, least in GRIDS)
    for pieces in sorted({coarse, fine}):
        pairs = zip(sample.terms, sample.X[order].T, strict=True)
        width = responses.shape[1]
        terms = [_CrossValidatedTerm(term, x, pieces, weights, rows, width) for term, x in pairs]
        _backfit(terms, responses.copy())
        if not any(term.choice == 0 and len(term.candidates) > 1 for term in terms):
            break
    return np.array([term.bandwidth for term in terms])


def _backfit(terms: list[_CrossValidatedTerm], residuals: Array) -> None:
    for _ in range(FIRST_PASSES):
        for term in terms:
            term.refit(residuals, choose=False)
    for _ in range(MOST_CHOICES):
        before = [term.bandwidth for term in terms]
        for term in terms:
            term.refit(residuals, choose=True)
        if before == [term.bandwidth for term in terms]:
            break


class _CrossValidatedTerm:
    """One term of a backfit that chooses its bandwidth as it goes. Each fold is a slice of rows."""

    def __init__(
        self, term: Term, x: Array, pieces: int, weights: Array, folds: list[slice], width: int
    ) -> None:
        self.basis = basis = term.basis(pieces, degree=1)
        self.design, self.weights = Design([basis], x[:, None]), weights
        self.candidates, self.folds = np.array([np.inf]), [slice(None)]
        if term.curved and isinstance(basis, Spline):
            widths = np.sort(np.diff(basis.breaks))
            finest = max(widths[len(widths) // 2], np.diff(term.values).min() / 3) / 1.5
            steps = np.arange(CANDIDATES) / (CANDIDATES - 1)
            self.candidates, self.folds = finest * (widths.sum() / finest) ** steps, folds
        self.grams = np.array([self.design.gram(weights, rows) for rows in self.folds])
        self.gram = self.grams.sum(axis=0)
        self.coefficients = np.zeros((basis.size, width))
        self.scanned = False
        self._take(len(self.candidates) // 2)

    def refit(self, residuals: Array, choose: bool) -> None:
        """Smooth the term's partial residuals, and update the residuals of all terms in place."""
        crosses = np.array([self.design.cross(self.weights, residuals[k], k) for k in self.folds])
        if choose and len(self.candidates) > 1:
            self._choose(crosses + self.grams @ self.coefficients)
        coefficients = self.matrix @ (crosses.sum(axis=0) + self.gram @ self.coefficients)
        self.design.add_times(residuals, self.coefficients - coefficients)
        self.coefficients = coefficients

    def _take(self, choice: int) -> None:
        self.choice, self.bandwidth = choice, float(self.candidates[choice])
        self.matrix = node_weights(self.basis, self.gram[None], self.candidates[[choice]])[0, 0]

    def _choose(self, crosses: Array) -> None:
        """Scan every other candidate the first time, then walk downhill from the best."""
        errors = np.full(CANDIDATES, np.inf)
        best, trials = self.choice, [] if self.scanned else list(range(0, CANDIDATES, 2))
        others, other_grams = crosses.sum(axis=0) - crosses, self.gram - self.grams
        while trials := trials or [
            k for k in (best - 1, best, best + 1) if 0 <= k < CANDIDATES and errors[k] == np.inf
        ]:
            smooths = node_weights(self.basis, other_grams, self.candidates[trials]) @ others
            errors[trials] = _held_out_errors(smooths, self.grams, crosses)
            best, trials = int(errors.argmin()), []
        self.scanned = True
        if best != self.choice:
            self._take(best)


@compiled
def _held_out_errors(smooths: Array, grams: Array, crosses: Array) -> Array:
    """Return each bandwidth's Σ w |z − smooth|², less Σ w |z|². Only adjacent nodes share rows."""
    _, folds, size, width = smooths.shape
    errors = np.empty(len(smooths))
    for h in range(len(smooths)):
        total = 0.0
        for f in range(folds):
            for node in range(size):
                after = (node + 1) % size
                own, shared = grams[f, node, node], 2 * grams[f, node, after]
                for d in range(width):
                    value = smooths[h, f, node, d]
                    total += value * (
                        own * value + shared * smooths[h, f, after, d] - 2 * crosses[f, node, d]
                    )
        errors[h] = total if np.isfinite(total) else np.finfo(np.float64).max
    return errors


def _narrowed(responses: Array) -> Array:
    """Rotate responses into no more columns than they have rows, which changes no error."""
    if responses.shape[1] <= len(responses) or not responses.any():
        return responses
    products = responses @ responses.T
    return np.linalg.cholesky(products + 1e-13 * products.trace() * np.eye(len(products)))
