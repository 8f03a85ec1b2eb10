"""The level and power of term tests, and the coverage of bands and prediction regions.

python benchmarks/calibration.py {tests,bands,regions} [--samples 2000] [--designs NAME ...]
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import stats

import frechet_additive as fa
from frechet_additive.inference import (
    contrast_band,
    effect_bands,
    prediction_regions,
    run_tasks,
    term_tests,
)

NORMAL = stats.norm.ppf((np.arange(30) + 0.5) / 30)
CORRELATION = 0.5
SHAPES = {
    "curved": (lambda x: np.sin(2 * np.pi * x), lambda x: 2 * x - 1, lambda x: 2 * x**2),
    "linear": (lambda x: 2 * x + 0.3 * x**2, lambda x: 2 * x - 1, lambda x: np.exp(x)),
    "wiggly": (
        lambda x: np.sin(14 * x),
        lambda x: 2 * x - 1,
        lambda x: np.exp(-60 * (x - 0.4) ** 2),
    ),
}


@dataclass(frozen=True)
class Design:
    """Three correlated predictors. The second acts linearly, and the third by ``strength``.

    With groups, half of the noise's variance and of each predictor's is shared within a group;
    if ``between``, the third predictor is constant in each.
    """

    rows: int = 200
    group_size: int = 1
    shapes: str = "curved"
    noise: str = "normal"
    between: bool = False
    strength: float = 1.0
    noise_scale: float = 0.5

    def shared(self, rng, width, share=0.5):
        own = rng.normal(size=(self.rows, width))
        common = rng.normal(size=(self.rows // self.group_size, width))
        return np.sqrt(1 - share) * own + np.sqrt(share) * common.repeat(self.group_size, axis=0)

    def predictors(self, rng):
        mixing = np.linalg.cholesky(CORRELATION + (1 - CORRELATION) * np.eye(3))
        latent = self.shared(rng, 3, np.array([1.0 if self.between else 0.5, 0.5, 0.5]))
        return stats.norm.cdf(latent @ mixing.T)[:, ::-1]

    def errors(self, rng, X, width):
        errors = self.noise_scale * self.shared(rng, width)
        if self.noise == "heavy":
            return errors / np.sqrt(0.05 + rng.chisquare(3, (self.rows, 1)))
        return errors * (0.3 + 1.4 * X[:, 2:]) if self.noise == "uneven" else errors

    def effects(self, X, centred_on):
        values = [
            np.column_stack(
                [shape(x) for shape, x in zip(SHAPES[self.shapes], rows.T, strict=True)]
            )
            for rows in (X, centred_on)
        ]
        return (values[0] - values[1].mean(axis=0)) * [1, 1, self.strength]


class Responses:
    """How a space's responses arise from the terms' effects (n, 3) and from errors (n, width)."""

    period = None  # of the summary
    combination = None  # if given, bands count only where the fit combines the terms in this way
    weak = 7  # times noise / √n is the strength at which power is measured

    def draw(self, effects, errors):
        return self.observe(self.truth(effects), errors)

    def move(self, start, end, point):
        return fa.get_space(self.name).transport(start, end, point)


class Distributions(Responses):
    """The terms shift, stretch and skew a normal distribution; the noise does all three."""

    name, width = "wasserstein", 3
    shapes = np.array([np.ones(len(NORMAL)), 0.3 * NORMAL, 0.15 * np.abs(NORMAL)])

    def truth(self, effects):
        return (
            2 * NORMAL + effects @ np.array([[1, 0, 0], [0.3, 1, 0], [0.5, 0.5, 1]]) @ self.shapes
        )

    def observe(self, truth, errors):
        bounded = np.column_stack([errors[:, 0], 1.5 * np.tanh(errors[:, 1:])])
        return truth + bounded @ self.shapes

    def move(self, start, end, point):
        return point + end - start  # a contrast of distributions is one of their quantiles

    def summary(self, points):
        return points[:, 26]


class Matrices(Responses):
    """Log-Cholesky matrices. Each term has a direction of its own in the chart."""

    name = "log_cholesky"

    def __init__(self, size):
        self.space, self.width = fa.get_space(self.name), size * (size + 1) // 2
        self.directions = np.cos(np.outer([1, 2, 3], np.arange(self.width) + 0.5) ** 2)
        self.directions /= np.linalg.norm(self.directions, axis=1, keepdims=True)

    def truth(self, effects):
        return self.space.from_chart(0.4 * effects @ self.directions)

    def observe(self, truth, errors):
        return self.space.from_chart(self.space.to_chart(truth) + 0.4 * errors)

    def summary(self, points):
        return points[:, 0, 1] / np.sqrt(points[:, 0, 0] * points[:, 1, 1])


class Directions(Responses):
    """Three transports of the sphere, composed, and noise in the tangent plane."""

    name, width = "sphere", 3
    pole = np.array([0.0, 0.0, 1.0])
    directions = 0.35 * np.array([[1, 0, 0], [0, 1, 0], [0.6, -0.8, 0]])

    def __init__(self):
        self.space = fa.get_space(self.name)

    def truth(self, effects):
        points = self.pole
        for effect, direction in zip(effects.T, self.directions, strict=True):
            target = self.space.exp(self.pole, np.outer(effect, direction))
            points = self.space.transport(self.pole, target, points)
        return points

    def observe(self, truth, errors):
        return self.space.exp(truth, self.space.to_tangent(truth, 0.35 * errors))

    def summary(self, points):
        return np.arctan2(points[:, 0], points[:, 2])


class Winds(Responses):
    """Directions all round the circle, whose mean vector is a sum of the terms' vectors.

    The noise is a wrapped normal angle, as wide as the length of the mean vector demands.
    """

    name, width, period, weak, combination = "sphere", 1, 2 * np.pi, 28, "ambient"
    centre = np.array([0.22, 0.0])
    directions = np.array([[0.05, 0.42], [0.4, 0.0], [0.12, -0.16]])

    def truth(self, effects):
        return fa.get_space(self.name).retract(self.centre + effects @ self.directions)

    def draw(self, effects, errors):
        means = (self.centre + effects @ self.directions) @ [1, 1j]
        spreads = np.sqrt(-2 * np.log(np.minimum(np.abs(means), 1)))
        angles = np.angle(means) + spreads * errors[:, 0] / Design.noise_scale
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def summary(self, points):
        return np.arctan2(points[:, 1], points[:, 0])


class Turns(Winds):
    """Angles that add, under wrapped normal noise of 80 degrees."""

    combination = "composed"

    def truth(self, effects):
        angles = 0.7 * effects.sum(axis=1)
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def draw(self, effects, errors):
        return self.truth(np.column_stack([effects, 2 * errors / Design.noise_scale]))


SPACES = {
    "Wasserstein": Distributions,
    "log-Cholesky": partial(Matrices, 3),
    "sphere": Directions,
    "log-Cholesky 10 × 10": partial(Matrices, 10),
    "winds": Winds,
    "turns": Turns,
}
DESIGNS = {
    "independent": Design(),
    "grouped": Design(rows=300, group_size=5),
    "small": Design(rows=100),
    "large": Design(rows=1000),
    "linear": Design(shapes="linear"),
    "wiggly": Design(rows=400, shapes="wiggly"),
    "precise": Design(noise_scale=0.05),
    "noisy": Design(noise_scale=2.0),
    "uneven": Design(noise="uneven"),
    "heavy": Design(noise="heavy"),
    "few-groups": Design(rows=300, group_size=20),
    "between-groups": Design(rows=300, group_size=10, between=True),
}


def draw(space, design, rng, centred_on=None):
    X = design.predictors(rng)
    effects = design.effects(X, X if centred_on is None else centred_on)
    groups = np.arange(len(X)) // design.group_size if design.group_size > 1 else None
    return X, space.draw(effects, design.errors(rng, X, space.width)), groups


def tests(space, design, rng):
    model = fa.AdditiveFrechetRegressor(space.name)
    null = term_tests(model, *draw(space, replace(design, strength=0), rng), random_state=rng)
    found = {"level": null.p_value[2] <= 0.05, "level, nonlinear": null.p_nonlinear[1] <= 0.05}
    if rng.uniform() < 0.25:  # power needs fewer samples
        weak = replace(design, strength=design.noise_scale * space.weak / np.sqrt(design.rows))
        power = term_tests(model, *draw(space, weak, rng), random_state=rng)
        found["power"] = power.p_value[2] <= 0.05
    return found


def bands(space, design, rng):
    X, y, groups = draw(space, design, rng)
    model, covered = fa.AdditiveFrechetRegressor(space.name), []
    if space.combination and model.fit(X, y, groups=groups).combination_ != space.combination:
        return {"counted": False}
    base = space.summary(space.truth(np.zeros((1, 3))))
    for j, band in effect_bands(model, X, y, groups, random_state=rng).items():
        truth = space.truth(design.effects(np.tile(band.grid, (3, 1)).T, X) * np.eye(3)[j])
        covered.append([band.contains(truth).all(), band.contains(truth, False).mean()])
        if j == 0:
            summary, change = (
                band.summarise(space.summary, change=True, period=space.period),
                space.summary(truth) - base,
            )
    if space.period:
        change -= space.period * np.round((change - summary.estimate) / space.period)
    profiles = np.array([[0.3, 0.3, 0.3], [0.7, 0.6, 0.8]])
    contrast = contrast_band(model, X, y, *profiles, groups, n_resamples=250, random_state=rng)
    start, end = space.truth(design.effects(profiles, X))
    moved = space.move(start, end, contrast.reference[0])
    return {
        **{f"term {j + 1}": whole for j, (whole, _) in enumerate(covered)},
        "pointwise": np.mean(covered, axis=0)[1],
        "summary": np.all((summary.lower <= change) & (change <= summary.upper)),
        "contrast": contrast.contains(moved)[0],
        "counted": True,
    }


def regions(space, design, rng):
    X, y, groups = draw(space, design, rng)
    X_new, y_new, _ = draw(space, design, rng, X)
    model = fa.AdditiveFrechetRegressor(space.name)
    return {
        f"cv={cv!r}": prediction_regions(model, X, y, X_new, groups, cv=cv).contains(y_new).mean()
        for cv in (10, "split")
        if cv == 10 or design.rows // design.group_size >= 17
    }


def one_sample(study, space, design, seed):
    return study(space, design, np.random.default_rng(seed))


def main():
    studies = {study.__name__: study for study in (tests, bands, regions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS)[:2])
    parser.add_argument("--spaces", nargs="+", choices=SPACES, default=list(SPACES)[:3])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for design in options.designs:
        for space in options.spaces:
            task = partial(one_sample, studies[options.study], SPACES[space](), DESIGNS[design])
            cell = [options.seed, list(DESIGNS).index(design), list(SPACES).index(space)]
            seeds = [[*cell, sample] for sample in range(options.samples)]
            found = run_tasks(task, seeds, options.jobs, "samples")
            shares = [
                f"{name} {np.mean([one[name] for one in found if name in one]):.1%}"
                for name in max(found, key=len)
            ]
            print(f"| {design} | {space} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
