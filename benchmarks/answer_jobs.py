"""The jobs of inference, display, theory and testing that resampling_speed.py times."""

import io
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from calibration import Design, Directions, Distributions, Matrices, draw
from matplotlib.figure import Figure
from sklearn.model_selection import cross_val_predict

import frechet_additive as fa


class Job(NamedTuple):
    """A call, and its yardstick: ``count`` times the work of ``unit``."""

    name: str
    run: Callable
    yardstick: str
    unit: Callable
    count: int = 1


def fitted(responses, rows):
    X, y, _ = draw(responses, Design(rows), np.random.default_rng(0))
    return fa.AdditiveFrechetRegressor(responses.name).fit(X, y), X, y


def inference(responses, rows):
    (model, X, y), space = fitted(responses, rows), responses.name
    groups = np.arange(rows) % 3
    weights = np.tile(groups == np.arange(3)[:, None], (111, 1))

    def fit():
        return fa.AdditiveFrechetRegressor(space).fit(X, y)

    def on_data(function, *more):
        return function.__name__, partial(function, model, X, y, *more)

    anova = partial(fa.frechet_anova, y, groups, space)
    orders = 1 if model.geometry_.flat else 4
    return [
        Job(*on_data(fa.term_importance), "20 fits", fit, 20),
        Job(*on_data(fa.prediction_regions, X), "11 fits", fit, 11),
        Job(*on_data(fa.contrast_band, X[0], X[1:6]), "1 fit", fit),
        Job(*on_data(fa.diagnose), f"{orders} × fit and predict", lambda: fit().predict(X), orders),
        Job("frechet_anova", anova, "2997 means", partial(fa.frechet_mean, y, space, weights), 9),
        Job(
            "check_space",
            partial(fa.testing.check_space, space, y),
            "1000 single distances",
            lambda: [model.space_.distance(y[0], y[1]) for _ in range(1000)],
        ),
    ]


def with_global_model(responses, rows):
    (additive, X, y), space = fitted(responses, rows), responses.name
    linear = fa.GlobalFrechetRegressor(space)
    return [
        Job(
            "compare",
            partial(fa.compare, X, y, space),
            "3 × `cross_val_predict` of both models",
            lambda: [cross_val_predict(model, X, y) for model in (linear, additive)],
            3,
        ),
        Job(
            "friso",
            partial(fa.friso, X, y, space),
            "25 × global fit and predict",
            lambda: linear.fit(X, y).predict(X),
            25,
        ),
    ]


def tables(responses, rows):
    model, X, y = fitted(responses, rows)
    predict, points = partial(model.predict, np.resize(X, (120, 3))), y[np.arange(1000) % rows]
    return [
        Job("effects", partial(fa.effects, model), "120 predictions", predict),
        Job(
            "profile_effects",
            partial(fa.display.profile_effects, model, X=X),
            "120 predictions",
            predict,
        ),
        Job(
            "effects with bands",
            partial(fa.effects, model, bands=fa.effect_bands(model, X, y)),
            "`describe` of 120,000 points",
            partial(model.space_.describe, points, None),
            120,
        ),
    ]


def figures(responses, rows):
    model, X, y = fitted(responses, rows)

    def saved(plot):
        return lambda: plot().savefig(io.BytesIO(), format="svg")

    def blank(columns, rows):
        return Figure(layout="constrained").subplots(rows, columns).flat[0].figure

    def report():
        with tempfile.TemporaryDirectory() as folder:
            fa.report(model, X, y, Path(folder, "report.html"))

    jobs = {
        "plot_effects": (saved(partial(fa.plot_effects, model)), 3, 1),
        "plot_transports": (saved(partial(fa.plot_transports, model)), 4, 3),
        "report": (report, 4, 4),
    }
    return [
        Job(name, run, f"{columns * rows} empty panels", saved(partial(blank, columns, rows)))
        for name, (run, columns, rows) in jobs.items()
    ]


def theory(rows):
    X, y, _ = draw(Matrices(5), Design(rows), np.random.default_rng(0))
    weights = 1 + 5 * (X[:, 0] - X[:, 0].mean())
    model = fa.GlobalFrechetRegressor("bures_wasserstein").fit(X, y)
    spectra, mean = partial(np.linalg.eigvalsh, y), partial(fa.frechet_mean, y, model.space)
    conditions = "spectral_dominance", "pairwise_condition", "eigenvalue_bounds"
    runs = {name: partial(getattr(fa.theory, name), y, weights) for name in conditions}
    runs["guaranteed_range"] = partial(fa.theory.guaranteed_range, model, 0)
    return [
        *(Job(name, run, "`eigvalsh`", spectra) for name, run in runs.items()),
        Job("uniqueness", partial(fa.theory.uniqueness, y, weights), "1 mean", mean),
    ]


SPACES = {"log-Cholesky": Matrices(5), "Wasserstein": Distributions(), "sphere": Directions()}
# Each is a space's name, its jobs for a number of rows, and the usual number. On the sphere a
# global model's time grows as n², so it gets fewer rows.
SECTIONS = [
    *(
        (
            name,
            partial(jobs, responses),
            60 if (name, jobs) == ("sphere", with_global_model) else 300,
        )
        for jobs in (with_global_model, inference, tables)
        for name, responses in SPACES.items()
    ),
    ("Wasserstein", partial(figures, SPACES["Wasserstein"]), 300),
    ("Bures-Wasserstein", theory, 300),
]
