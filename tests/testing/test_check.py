"""Correct spaces pass the checks, and a space with one fault is told which law it breaks."""

import pickle
import re

import numpy as np
import pytest

from frechet_additive import InvalidPointError
from frechet_additive.protocol import Quantity
from frechet_additive.spaces import Euclidean
from frechet_additive.testing import BrokenLawError, check_space, parametrize_with_laws
from frechet_additive.testing._laws import LAWS

POINTS = np.random.default_rng(0).uniform(1, 2, (12, 3))


class Plain:
    def distance(self, a, b):
        return np.linalg.norm(a - b)

    def geodesic(self, a, b, t):
        assert 0 <= t <= 1
        return a + t * (b - a)

    def transport(self, a, b, c):
        return c + b - a


class PlainSphere:
    def distance(self, a, b):
        return np.arccos(np.clip(a @ b, -1, 1))

    def geodesic(self, a, b, t):
        angle = self.distance(a, b)
        if angle < 1e-12:
            return a
        return (np.sin((1 - t) * angle) * a + np.sin(t * angle) * b) / np.sin(angle)

    def transport(self, a, b, c):
        angle = self.distance(a, b)
        step = (b - np.cos(angle) * a) / np.sinc(angle / np.pi)
        step = step - (step @ c) / (1 + a @ c) * (a + c)
        return np.cos(angle) * c + np.sinc(angle / np.pi) * step


class Angles:
    """Results differ from the data by whole turns, and tangent vectors are in degrees."""

    def log(self, a, b):
        return np.degrees((b - a + np.pi) % (2 * np.pi) - np.pi)

    def exp(self, a, vector):
        return (a + np.radians(vector)) % (2 * np.pi)

    def distance(self, a, b):
        return abs(np.radians(self.log(a, b)))

    def geodesic(self, a, b, t):
        return self.exp(a, t * self.log(a, b))

    def transport(self, a, b, c):
        return self.exp(c, self.log(a, b))


def altered(base=Plain, **members):
    members = {k: staticmethod(v) if callable(v) else v for k, v in members.items()}
    return type("Altered", (base,), members)()


def outside_the_cube(points):
    return dict.fromkeys(np.flatnonzero(np.abs(points - 1.5).max(axis=1) > 0.5), "is outside.")


def norm(x):
    return np.linalg.norm(x)


BROKEN = [
    ("positivity", altered(distance=lambda a, b: -norm(a - b))),
    ("positivity", altered(distance=lambda a, b: 0.0)),
    ("identity", altered(distance=lambda a, b: norm(a - b) + 1e-3)),
    ("symmetry", altered(distance=lambda a, b: norm(a - b) + 0.01 * (a[0] - b[0]))),
    ("triangle inequality", altered(distance=lambda a, b: norm(a - b) ** 2)),
    ("geodesic end points", altered(geodesic=lambda a, b, t: b + t * (a - b))),
    (
        "constant-speed geodesics",
        altered(geodesic=lambda a, b, t: a + t * t * (3 - 2 * t) * (b - a)),
    ),
    ("transport end points", altered(transport=lambda a, b, c: c)),
    (
        "Assumption 1",
        altered(transport=lambda a, b, c: c + (b - a) * (1 + norm(b - a) * norm(c - a))),
    ),
    ("Assumption 1", altered(transport=lambda a, b, c: np.clip(c + b - a, 1, 2))),
    ("log and exp", altered(log=lambda a, b: (b - a) ** 3, exp=lambda a, v: a + np.cbrt(v))),
    (
        "isometric log",
        altered(log=lambda a, b: 2 * (b - a), exp=lambda a, v: a + v / 2, isometric_log=True),
    ),
    (
        "tangent projection",
        altered(log=lambda a, b: b - a, exp=np.add, to_tangent=lambda a, v: v - v.mean()),
    ),
    (
        "Hessian",
        altered(
            log=lambda a, b: b - a,
            exp=np.add,
            log_and_hessian=lambda a, x: (x - a, lambda v, w: 2 * v),
        ),
    ),
    ("easy means", altered(easy_means=lambda x, w, tolerance: x[:1])),
    ("isometry", altered(isometry=lambda: (Plain(), np.square, np.sqrt))),
    ("rough mean", altered(rough_mean=lambda x, w: x.mean(axis=0))),
    ("boundary distance", altered(boundary_distance=lambda x: x[:, 0] ** 2)),
    ("opposite point", altered(opposite=np.negative)),
    ("retraction", altered(retract=np.square)),
    ("description", altered(describe=lambda x, _: [Quantity("size", x, ["only one label"])])),
    ("description", altered(describe=lambda x, _: [Quantity("gap", x - x[0], "xyz")])),
    ("differentiable distance", altered(squared_distance=Plain().distance, pymanopt_manifold=len)),
    ("isometric chart", altered(to_chart=lambda x: 2 * x, from_chart=lambda x: x / 2)),
    ("isometric chart", altered(to_chart=lambda x: -x, from_chart=lambda x: x)),
    (
        "flat chart",
        altered(
            to_chart=np.copy, from_chart=np.copy, flat=True, transport=lambda a, b, c: c * b / a
        ),
    ),
    ("projection", altered(project=lambda x: x / 2)),
    ("projection", altered(project=lambda x: x, faults=outside_the_cube)),
    ("projection", altered(project=lambda x: np.where(abs(x - 1.5) > 0.5, 1.5, x))),
    ("valid results", altered(faults=outside_the_cube)),
    (
        "repair",
        altered(faults=lambda x: {0: "is far."} if x.max() > 9 else {}, nearest=lambda x: 9 * x),
    ),
    ("weighted mean", altered(mean=lambda x, w: abs(w) @ x / abs(w).sum(axis=1, keepdims=True))),
    ("weighted mean", altered(mean=lambda x, w: w @ x + 0.1 * w[:, 3:])),
    ("batching", altered(batched=True)),
    (
        "batching",
        altered(
            batched=True,
            distance=Euclidean().distance,
            geodesic=lambda a, b, t: a + np.mean(t) * (b - a) + 0 * np.asarray(t)[..., None],
        ),
    ),
    (
        "shape of logarithms",
        altered(log=lambda a, b: (b - a)[None], exp=lambda a, v: a + v[0], point_shaped_log=True),
    ),
    ("finite results", altered(distance=lambda a, b: norm(a - b) ** 2 / norm(a - b))),
    ("result shapes", altered(distance=lambda a, b: abs(a - b))),
    ("unchanged arguments", altered(transport=lambda a, b, c: np.add(c, b - a, out=c))),
]


@pytest.mark.parametrize(("law", "space"), BROKEN, ids=[law for law, _ in BROKEN])
def test_a_broken_space_is_caught_and_its_law_is_named(law, space):
    with pytest.raises(BrokenLawError, match=re.escape(f'breaks the law "{law}"')) as caught:
        check_space(space, POINTS)
    assert isinstance(caught.value, AssertionError)
    assert caught.value.law == law
    assert all(f"points[{row}]" in str(caught.value) for row in caught.value.rows)


def test_every_law_has_a_broken_space():
    assert {law.name for law in LAWS} <= {law for law, _ in BROKEN}


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_verdict_does_not_depend_on_units(unit):
    check_space(Plain(), unit * POINTS)
    with pytest.raises(BrokenLawError, match="transport end points"):
        check_space(altered(transport=lambda a, b, c: c + 1.001 * (b - a)), unit * POINTS)


@pytest.mark.parametrize("spread", [1e-4, 1e-2, 0.3, 100])
def test_a_sphere_written_with_arccos_passes(rng, spread):
    points = np.array([1, 2, 2]) / 3 + spread * rng.normal(size=(20, 3))
    check_space(PlainSphere(), points / np.linalg.norm(points, axis=1, keepdims=True))


def test_scalar_points_with_several_spellings_pass(rng):
    check_space(Angles(), rng.uniform(-9, 9, 20))


def test_a_wider_tolerance_lets_an_approximation_pass():
    check_space(altered(transport=lambda a, b, c: c + 1.001 * (b - a)), POINTS, tolerance=0.01)


def test_an_exception_in_the_space_is_the_cause_of_the_error():
    with pytest.raises(BrokenLawError, match="transport raised ZeroDivisionError") as caught:
        check_space(altered(transport=lambda a, b, c: 1 / 0), POINTS)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert pickle.loads(pickle.dumps(caught.value)).law == "transport end points"


def test_unusable_input_is_not_blamed_on_the_space():
    with pytest.raises(ValueError, match="3 different points, but got 2"):
        check_space(Plain(), POINTS[[0, 1, 1, 0]])
    with pytest.raises(InvalidPointError, match="not a quantile function"):
        check_space("wasserstein", POINTS)
    with pytest.raises(ValueError, match="share of the spread"):
        check_space(Plain(), POINTS, tolerance=np.nan)


def test_the_parametrisation_has_a_case_for_each_law_that_applies():
    space = altered(project=lambda x: x / 2)
    cases = {
        case.id: case.values[0] for case in parametrize_with_laws({"x": (space, POINTS)}).args[1]
    }
    assert "x-batching" not in cases
    with pytest.raises(BrokenLawError, match="projection"):
        cases.pop("x-projection")()
    assert len(cases) == 8
    for check in cases.values():
        check()
