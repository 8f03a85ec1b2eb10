"""The laws of a space, in the order of testing: a law may rely on those before it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..protocol import Array
from ._trial import Trial

type Test = Callable[[Trial, Array, Array, Array], None]

# The midpoint alone would miss a geodesic whose speed is wrong symmetrically.
SHARES = (0.2, 0.7)


@dataclass(frozen=True)
class Law:
    """A test on three points, for the spaces that have all the abilities in ``needs``."""

    name: str
    needs: tuple[str, ...]
    test: Test

    def binds(self, space: Any) -> bool:
        """Tell whether the law applies to a space."""
        return all(getattr(space, ability, False) for ability in self.needs)


LAWS: list[Law] = []


def _law(name: str, *needs: str) -> Callable[[Test], Test]:
    def add(test: Test) -> Test:
        LAWS.append(Law(name, needs, test))
        return test

    return add


@_law("positivity")
def _positivity(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.at_most(-trial.distance(a, b), "distance(a, b) ≥ 0")
    if trial.spread == 0 and not np.array_equal(a, b):
        trial.fail("distance is 0 between all the points, although they differ")


@_law("identity")
def _identity(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.same(a, a, "distance(a, a) = 0")


@_law("symmetry")
def _symmetry(trial: Trial, a: Array, b: Array, c: Array) -> None:
    gap = trial.distance(a, b) - trial.distance(b, a)
    trial.at_most(abs(gap), "distance(a, b) = distance(b, a)")


@_law("triangle inequality")
def _triangle(trial: Trial, a: Array, b: Array, c: Array) -> None:
    # In many dimensions triangles are all but equilateral, and only a flat one shows a fault.
    for name, via in ("c", c), ("geodesic(a, b, 0.5)", trial.geodesic(a, b, 0.5)):
        shortcut = trial.distance(a, b) - trial.distance(a, via) - trial.distance(via, b)
        trial.at_most(shortcut, f"distance(a, b) ≤ distance(a, x) + distance(x, b) for x = {name}")


@_law("geodesic end points")
def _geodesic_ends(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.same(trial.geodesic(a, b, 0), a, "geodesic(a, b, 0) = a")
    trial.same(trial.geodesic(a, b, 1), b, "geodesic(a, b, 1) = b")
    trial.same(trial.geodesic(a, a, 0.5), a, "geodesic(a, a, 0.5) = a")


@_law("constant-speed geodesics")
def _constant_speed(trial: Trial, a: Array, b: Array, c: Array) -> None:
    length = trial.distance(a, b)
    early, late = SHARES
    for s, t in (0, early), (early, late), (late, 1):
        covered = trial.distance(trial.geodesic(a, b, s), trial.geodesic(a, b, t))
        claim = f"distance(geodesic(a, b, {s}), geodesic(a, b, {t})) = {t - s:g} · distance(a, b)"
        trial.at_most(abs(covered - (t - s) * length), claim)


@_law("transport end points")
def _transport_ends(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.same(trial.transport(a, b, a), b, "transport(a, b, a) = b")
    trial.same(trial.transport(a, a, c), c, "transport(a, a, c) = c")


@_law("Assumption 1")
def _assumption_1(trial: Trial, a: Array, b: Array, c: Array) -> None:
    end = trial.transport(a, b, c)
    for t in SHARES:
        claim = f"transport(a, geodesic(a, b, {t}), c) = geodesic(c, transport(a, b, c), {t})"
        trial.same(trial.transport(a, trial.geodesic(a, b, t), c), trial.geodesic(c, end, t), claim)


@_law("log and exp", "log", "exp")
def _log_and_exp(trial: Trial, a: Array, b: Array, c: Array) -> None:
    vector = trial.call("log", a, b)
    for t in 0, *SHARES, 1:
        reached = trial.call("exp", a, t * vector, shape=a.shape)
        trial.same(
            reached, trial.geodesic(a, b, t), f"exp(a, {t} · log(a, b)) = geodesic(a, b, {t})"
        )
    reached = trial.call("exp", a, vector + trial.call("log", a, a), shape=a.shape)
    trial.same(reached, b, "exp(a, log(a, b) + log(a, a)) = b")


@_law("isometric log", "log", "exp", "isometric_log")
def _isometric_log(trial: Trial, a: Array, b: Array, c: Array) -> None:
    gap = float(np.linalg.norm(trial.call("log", a, b))) - trial.distance(a, b)
    trial.at_most(abs(gap), "‖log(a, b)‖ = distance(a, b)")


@_law("tangent projection", "log", "exp", "to_tangent")
def _tangent_projection(trial: Trial, a: Array, b: Array, c: Array) -> None:
    vector = trial.call("log", a, b)
    kept = trial.call("to_tangent", a, vector, shape=vector.shape)
    trial.same(trial.call("exp", a, kept), b, "exp(a, to_tangent(a, log(a, b))) = b")


@_law("Hessian", "log", "exp", "log_and_hessian")
def _hessian(trial: Trial, a: Array, b: Array, c: Array) -> None:
    logs, hessian = trial.space.log_and_hessian(a.copy(), np.stack([b, c]))
    trial.same(trial.call("exp", a, logs[0]), b, "exp(a, the logarithm from log_and_hessian) = b")
    weights, step = np.array([0.3, 0.7]), 1e-3
    behind, here, ahead = (
        weights @ [trial.distance(trial.call("exp", a, t * logs[0]), x) ** 2 / 2 for x in (b, c)]
        for t in (-step, 0, step)
    )
    gap = np.vdot(logs[0], hessian(logs[0], weights)) - (behind - 2 * here + ahead) / step**2
    # Second differences are noisy, and a Hessian only steers the solver: 1% is close enough.
    if not abs(gap) <= 0.01 * trial.spread**2:
        trial.fail(f"v · H v misses the second derivative along v = log(a, b) by {gap:.3g}")


@_law("isometric chart", "to_chart", "from_chart")
def _isometric_chart(trial: Trial, a: Array, b: Array, c: Array) -> None:
    start, end = trial.call("to_chart", a), trial.call("to_chart", b)
    gap = float(np.linalg.norm(end - start)) - trial.distance(a, b)
    trial.at_most(abs(gap), "‖to_chart(a) − to_chart(b)‖ = distance(a, b)")
    for t in 0, *SHARES:
        reached = trial.call("from_chart", start + t * (end - start), shape=a.shape)
        claim = f"from_chart({1 - t:g} · to_chart(a) + {t} · to_chart(b)) = geodesic(a, b, {t})"
        trial.same(reached, trial.geodesic(a, b, t), claim)


@_law("flat chart", "to_chart", "from_chart", "flat")
def _flat_chart(trial: Trial, a: Array, b: Array, c: Array) -> None:
    shifted = trial.call("to_chart", c) + trial.call("to_chart", b) - trial.call("to_chart", a)
    gap = trial.call("to_chart", trial.transport(a, b, c)) - shifted
    trial.at_most(float(np.linalg.norm(gap)), "transport(a, b, c) = c + b − a in the chart")


@_law("projection", "project")
def _projection(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.same(trial.project(a), a, "project(a) = a")
    moved = trial.transport(a, b, c)
    projected = trial.project(moved)
    trial.valid(projected, "project(transport(a, b, c))")
    trial.same(trial.project(projected), projected, "project(project(x)) = project(x)")
    for rival in a, b, c, trial.project(trial.geodesic(projected, c, 0.1)):
        excess = trial.distance(moved, projected) - trial.distance(moved, rival)
        trial.at_most(excess, "no valid point is closer than project(x) to x = transport(a, b, c)")


@_law("valid results", "faults")
def _valid_results(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.valid(trial.project(trial.geodesic(a, b, 0.5)), "geodesic(a, b, 0.5)")
    trial.valid(trial.project(trial.transport(a, b, c)), "transport(a, b, c)")


@_law("repair", "nearest")
def _repair(trial: Trial, a: Array, b: Array, c: Array) -> None:
    for name, damaged in ("a", a), ("transport(a, b, c)", trial.transport(a, b, c)):
        repaired = trial.call("nearest", damaged[None], shape=(1, *a.shape))
        trial.valid(repaired[0], f"nearest({name})")


@_law("weighted mean", "mean")
def _weighted_mean(trial: Trial, a: Array, b: Array, c: Array) -> None:
    points = np.stack([a, trial.geodesic(a, b, 0.5), b, c])
    weights = np.array([[0.3, 0, 0.7, 0], [-0.4, 1.4, 0, 0], [0.5, 0, 0.3, 0.2]])
    *on_geodesic, inner = trial.call("mean", points, weights, shape=(3, *a.shape))
    expected = trial.project(trial.geodesic(a, b, 0.7))
    for found, claim in zip(on_geodesic, ("a and b", "a and the midpoint, signed"), strict=True):
        trial.same(trial.project(found), expected, f"the mean of {claim} = geodesic(a, b, 0.7)")

    def scatter(centre: Array) -> float:
        return float(np.sqrt(weights[2] @ [trial.distance(centre, x) ** 2 for x in points]))

    for target in a, b, c:
        gain = scatter(inner) - scatter(trial.geodesic(inner, target, 0.02))
        trial.at_most(gain, "the mean of a, b and c has the least weighted squared distances")


@_law("easy means", "easy_means")
def _easy_means(trial: Trial, a: Array, b: Array, c: Array) -> None:
    ends = np.stack([a, trial.geodesic(a, b, 0.2)])
    [found] = trial.space.easy_means(ends, np.array([[0.25, 0.75]]), 1e-10)
    if not np.isnan(found).any():
        trial.same(
            found, trial.geodesic(a, b, 0.15), "an easy mean of two points is on their geodesic"
        )


@_law("isometry", "isometry")
def _isometry(trial: Trial, a: Array, b: Array, c: Array) -> None:
    other, there, back = trial.space.isometry()
    images = there(np.stack([a, b]))
    trial.at_most(abs(other.distance(*images) - trial.distance(a, b)), "the map keeps distances")
    trial.same(back(images)[0], a, "the map back undoes the map")


@_law("rough mean", "rough_mean")
def _rough_mean(trial: Trial, a: Array, b: Array, c: Array) -> None:
    start = trial.call("rough_mean", np.stack([a, b, c]), np.array([0.0, 1, 0]), shape=a.shape)
    trial.same(start, b, "rough_mean with all the weight on b = b")


@_law("boundary distance", "boundary_distance")
def _boundary_distance(trial: Trial, a: Array, b: Array, c: Array) -> None:
    from_a, from_b = trial.call("boundary_distance", np.stack([a, b]), shape=(2,))
    trial.at_most(-from_a, "boundary_distance(a) ≥ 0")
    claim = "boundary_distance(a) ≤ distance(a, b) + boundary_distance(b)"
    trial.at_most(from_a - trial.distance(a, b) - from_b, claim)


@_law("opposite point", "opposite")
def _opposite_point(trial: Trial, a: Array, b: Array, c: Array) -> None:
    [far] = trial.call("opposite", a[None], shape=(1, *a.shape))
    for rival in b, trial.transport(b, c, far), trial.transport(c, b, far):
        excess = trial.distance(a, rival) - trial.distance(a, far)
        trial.at_most(excess, "no point is farther from a than opposite(a)")


@_law("retraction", "retract")
def _retraction(trial: Trial, a: Array, b: Array, c: Array) -> None:
    trial.same(trial.call("retract", a, shape=a.shape), a, "retract(a) = a")
    between = (2 * a + b) / 3
    closest = trial.call("retract", between, shape=a.shape)
    excess = np.linalg.norm(closest - between) - np.linalg.norm(a - between)
    trial.at_most(float(excess), "no point is closer to an array than its retraction")


@_law("differentiable distance", "squared_distance", "pymanopt_manifold")
def _differentiable_distance(trial: Trial, a: Array, b: Array, c: Array) -> None:
    root = np.sqrt(abs(trial.call("squared_distance", a, b, shape=())))
    trial.at_most(abs(root - trial.distance(a, b)), "√squared_distance(a, b) = distance(a, b)")


@_law("description", "describe")
def _description(trial: Trial, a: Array, b: Array, c: Array) -> None:
    try:
        together, alone = (
            {found.name: found for found in trial.space.describe(np.stack(points), None)}
            for points in ([a, b, c], [b])
        )
    except Exception as error:
        trial.fail(f"describe raised {type(error).__name__}: {error}", cause=error)
    for name, found in together.items():
        shape = 3, len(found.labels if found.cells is None else found.cells[0])
        if np.shape(found.values) != shape or not np.isfinite(found.values).all():
            trial.fail(f'the values of "{name}" must be finite and of shape {shape}')
        gaps = np.abs(found.values[1] - alone[name].values[0]) if name in alone else np.inf
        if np.any(gaps > trial.tolerance * np.abs(found.values).max(initial=0)):
            trial.fail(f'the "{name}" of b depends on the other points of the stack')


@_law("batching", "batched")
def _batching(trial: Trial, a: Array, b: Array, c: Array) -> None:
    column, row = np.stack([a, b])[:, None], np.stack([c, a, b])
    _compare_batch(trial, "distance", (column, a.ndim), (row, a.ndim))
    _compare_batch(trial, "geodesic", (column, a.ndim), (row, a.ndim), (np.array(0.3), 0))
    _compare_batch(trial, "geodesic", (a, a.ndim), (row, a.ndim), (np.array([[0.2], [0.9]]), 0))
    _compare_batch(trial, "transport", (column, a.ndim), (row, a.ndim), (c, a.ndim))
    _compare_batch(trial, "transport", (a, a.ndim), (column, a.ndim), (row, a.ndim))
    if hasattr(trial.space, "log") and hasattr(trial.space, "exp"):
        vectors = _compare_batch(trial, "log", (column, a.ndim), (row, a.ndim))
        _compare_batch(trial, "exp", (column, a.ndim), (vectors, vectors.ndim - 2))
    if hasattr(trial.space, "to_chart") and hasattr(trial.space, "from_chart"):
        coordinates = _compare_batch(trial, "to_chart", (column, a.ndim))
        _compare_batch(trial, "from_chart", (coordinates, coordinates.ndim - 2))
    if hasattr(trial.space, "project"):
        _compare_batch(trial, "project", (trial.call("transport", column, row, c), a.ndim))


@_law("shape of logarithms", "log", "point_shaped_log")
def _shape_of_logarithms(trial: Trial, a: Array, b: Array, c: Array) -> None:
    if (shape := trial.call("log", a, b).shape) != a.shape:
        trial.fail(f"log(a, b) has shape {shape}, but point_shaped_log promises {a.shape}")


def _compare_batch(trial: Trial, method: str, *arguments: tuple[Array, int]) -> Array:
    """Call a method on (stack, axes of one item) pairs, at once and item by item."""
    leading = np.broadcast_shapes(*(x.shape[: x.ndim - axes] for x, axes in arguments))
    stacks = [np.broadcast_to(x, leading + x.shape[x.ndim - axes :]) for x, axes in arguments]
    items = [trial.call(method, *(x[index] for x in stacks)) for index in np.ndindex(leading)]
    singly = np.reshape(items, leading + items[0].shape)
    together = trial.call(method, *(x for x, _ in arguments), shape=singly.shape)
    claim = f"{method} on shapes {[x.shape for x, _ in arguments]} = {method} on single points"
    for index in np.ndindex(leading):
        if method == "distance":
            trial.at_most(abs(together[index] - singly[index]), claim)
        elif method not in ("log", "to_chart"):
            trial.same(together[index], singly[index], claim)
        elif np.any(np.abs(together - singly) > trial.tolerance * np.abs(singly).max(initial=0)):
            trial.fail(f"{claim} does not hold")
    return together
