"""The named speed targets: estimators against the baselines, means, and growth in n."""

from functools import partial

import numpy as np
from speed_floors import global_weights, local_weights, matrix_function
from speed_grid import estimators, warm_up
from speed_inputs import ant_networks, covariances, data_folder, draw, point_sizes
from speed_peers import linear_baseline, mean_peers, spline_baseline
from timing import peak_bytes, print_table, race, timed, verdict

import frechet_additive as fa

BASELINE_SIZES = (300, 3), (1000, 3), (10_000, 5), (100_000, 10)
CURVED_MATRICES = "affine", "bures_wasserstein"
GOAL = 1e-8  # the norm of Σ w log(mean, y), on matrices whose eigenvalues are near 1
MEAN_TARGETS = {(1000, 10): 2, (11, 113): 2, (100_000, 3): 10}
ROWS_TARGET = 5
GROWTH_TARGET = 12
GROWTH_ROWS = 1000, 10_000, 100_000


class ThreeMethods:
    """A batched space, stripped of every optional ability."""

    batched = True

    def __init__(self, space):
        self.distance, self.geodesic = space.distance, space.geodesic
        self.transport = space.transport


class OnePointSphere:
    """A sphere written for single points."""

    def distance(self, a, b):
        return 2 * np.arctan2(np.linalg.norm(a - b), np.linalg.norm(a + b))

    def geodesic(self, a, b, t):
        turn = self.distance(a, b) / np.pi
        return ((1 - t) * np.sinc((1 - t) * turn) * a + t * np.sinc(t * turn) * b) / np.sinc(turn)

    def transport(self, a, b, c):
        across = b - (a @ b) * a
        moved = (a @ b) * c + across - across @ c / (1 + a @ c) * (a + c)
        return moved / np.linalg.norm(moved)


def additive_fit(work, space=None):
    return partial(fa.AdditiveFrechetRegressor(space or work.space).fit, work.X, work.Y)


def _at_most(label, work, job, yardstick, against, limit):
    ours, theirs = race(job, against, rounds=1 if len(work.X) > 10_000 else 3)
    ratio = ours / theirs
    return label, work, 1e3 * ours, yardstick, 1e3 * theirs, ratio, limit, verdict(ratio <= limit)


def _estimator_rows(rng):
    def against_splines(label, work, job, limit):
        Z = work.space.to_chart(work.Y) if work.Y.ndim == 3 else work.Y
        baseline = partial(spline_baseline, work.X, Z)
        return _at_most(label, work, job, "spline baseline", baseline, limit)

    for name, size in ("wasserstein", 100), ("log_cholesky", 10):
        for n, p in BASELINE_SIZES:
            work = draw(name, n, p, size, rng)
            limit = 4 if name == "wasserstein" else 2 if n < 10_000 else 0.5
            yield against_splines(f"additive, {name}", work, additive_fit(work), limit)
        share = peak_bytes(additive_fit(work)) / work.Y.nbytes
        yield f"its peak memory, {name}", work, "", "size of Y", "", share, 6, verdict(share < 6)
    work = draw("sphere", 1000, 3, 3, rng)
    yield against_splines("additive, sphere", work, additive_fit(work), 10)
    for name in CURVED_MATRICES:
        work = draw(name, 1000, 3, 10, rng)
        if mean := mean_peers(name, (10, 10)).get("pyRiemann"):
            peer = partial(mean, work.Y, None, 1e-8)  # its default tolerance
            yield _at_most(
                f"additive, {name}", work, additive_fit(work), "pyRiemann mean", peer, 30
            )

    work, model = draw("wasserstein", 1000, 10, 100, rng), fa.GlobalFrechetRegressor("wasserstein")
    yield _at_most(
        "global fit and predict, wasserstein",
        work,
        lambda: model.fit(work.X, work.Y).predict(work.X),
        "linear baseline",
        partial(linear_baseline, work.X, work.Y),
        1.1,
    )
    work, model = draw("wasserstein", 300, 1, 100, rng), fa.LocalFrechetRegressor("wasserstein")
    label = "local fit with choice and predict, wasserstein"
    yield against_splines(label, work, lambda: model.fit(work.X, work.Y).predict(work.X), 5)

    work = draw("sphere", 200, 2, 3, rng)
    stripped, label = additive_fit(work, ThreeMethods(work.space)), "additive, three-method sphere"
    yield _at_most(f"{label}, batched", work, stripped, "built-in sphere", additive_fit(work), 30)
    seconds, _ = timed(additive_fit(work, OnePointSphere()))
    yield f"{label}, single points", work, 1e3 * seconds, "", "", "", "20 s", verdict(seconds < 20)


def targets(options):
    """Estimators against their yardsticks"""
    header = ["Job", "Input", "ms", "Yardstick", "Its ms", "Ratio", "At most", "Result"]
    print_table(header, _estimator_rows(options.rng))


def gradient_norm(name, mean, points, weights):
    """Compute the gradient norm from its definition, with none of the code being timed."""
    root, inverse = matrix_function(mean, np.sqrt), matrix_function(mean, lambda x: x**-0.5)
    if name == "affine":
        logs = matrix_function(inverse @ points @ inverse, np.log)
    else:
        logs = inverse @ matrix_function(root @ points @ root, np.sqrt) - root
    return np.linalg.norm(np.tensordot(weights, logs, 1))


def _calibrated(peer, name, points, rows):
    """Return a peer's time and job, each row at the loosest tolerance that reaches the goal."""
    calls, total = [], 0.0
    for weights in rows:
        for tolerance in 10.0 ** -np.arange(6, 13):
            seconds, mean = timed(call := partial(peer, points, weights, tolerance))
            if gradient_norm(name, mean, points, weights) <= GOAL:
                break
        calls.append(call)
        total += seconds
    return total, lambda: [call() for call in calls]


def _against_peers(label, name, points, rows, target):
    job = partial(fa.frechet_mean, points, name, rows)
    norm = max(gradient_norm(name, m, points, w) for m, w in zip(job(), rows, strict=True))
    some, peers = rows[len(rows) // 20 :: 10], mean_peers(name, points.shape[1:])
    if len(rows) > 1:
        peers = dict([next(iter(peers.items()))])
    trials = {peer: _calibrated(mean, name, points, some) for peer, mean in peers.items()}
    seconds = {peer: trial[0] for peer, trial in trials.items()}
    fastest = min(seconds, key=seconds.get)
    ours, seconds[fastest] = race(job, trials[fastest][1], budget=1.0)
    scale = len(rows) / len(some)
    others = ", ".join(f"{peer} {1e3 * scale * value:.0f}" for peer, value in seconds.items())
    gain = scale * min(seconds.values()) / ours
    met = verdict(gain >= target and norm <= GOAL)
    return name, label, 1e3 * ours, others, gain, target, f"{norm:.0e}", met


def _mean_rows(rng):
    for name in CURVED_MATRICES:
        for (n, size), target in MEAN_TARGETS.items():
            points, rows = covariances(rng, n, size), np.full((1, n), 1 / n)
            yield _against_peers(f"mean, n = {n}, m = {size}", name, points, rows, target)
        if folder := data_folder():
            points, rows = np.linalg.inv(ant_networks(folder) + 1 / 113), np.full((1, 11), 1 / 11)
            yield _against_peers("mean, ant networks", name, points, rows, MEAN_TARGETS[11, 113])
        else:
            yield name, "mean, ant networks", "skipped: set FRECHET_ADDITIVE_DATA"
        for n, size in (300, 3), (200, 10):
            x, queries = rng.random((n, 1)), np.linspace(0, 1, 100)[:, None]
            scales = np.exp(x * np.linspace(-0.5, 0.5, size))
            points = scales[:, :, None] * covariances(rng, n, size) * scales[:, None]
            tables = {"global": global_weights(x, queries), "local": local_weights(x, queries, 0.1)}
            for model, rows in tables.items():
                label = f"100 {model} rows, n = {n}, m = {size}"
                yield _against_peers(label, name, points, rows, ROWS_TARGET)


def means(options):
    """Curved means against pyRiemann, geomstats and POT, at equal gradient norm"""
    header = ["Space", "Job", "ms", "Peers' ms", "Peer ÷ ours", "At least", "Gradient", "Result"]
    print_table(header, _mean_rows(options.rng))


def _growth_rows(options):
    def fit_and_predict(model, work, n):
        model.fit(work.X[:n], work.Y[:n]).predict(work.queries[:20])

    for name in options.spaces:
        warm_up(name)
        work = draw(name, GROWTH_ROWS[-1], 2, max(point_sizes(name)[0], 3), options.rng)
        cases = [(kind, model, work) for kind, model in estimators(work).items()]
        if name in ("wasserstein", "log_cholesky"):
            work = draw(name, GROWTH_ROWS[-1], 5, point_sizes(name)[1], options.rng)
            cases.append(("additive, p = 5, usual points", estimators(work)["additive"], work))
        for kind, model, work in cases:
            fits = [partial(fit_and_predict, model, work, n) for n in GROWTH_ROWS]
            peaks = np.array([peak_bytes(fit) for fit in fits])
            times = np.array(race(*fits, budget=1.0))
            ratios = np.concatenate([times[1:] / times[:-1], peaks[1:] / peaks[:-1]]).tolist()
            met = verdict(max(ratios) <= GROWTH_TARGET)
            yield name, kind, 1e3 * times[-1], *ratios[:2], peaks[-1] / 1e6, *ratios[2:], met


def growth(options):
    """From 1000 rows to 10,000 and 100,000: a fit and 20 predictions, at p = 2 and small points"""
    header = ["Space", "Estimator", "ms at 100,000", "Time ×", "Then ×", "Peak MB", "Memory ×"]
    print_table([*header, "Then ×", "Result"], _growth_rows(options))
