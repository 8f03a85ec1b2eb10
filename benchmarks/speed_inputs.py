"""What the speed benchmark fits: draws from the additive model in every space, and real data."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from real_data import cases
from scipy.special import ndtr, ndtri

import frechet_additive as fa
from frechet_additive.geometry import resolve_geometry

QUERIES = 100


def vectors(rng, count, size):
    return rng.normal(size=(count, size))


def directions(rng, count, size):
    points = rng.normal(size=(count, size)) / np.sqrt(size) + np.eye(size)[0]
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def quantiles(rng, count, size):
    levels = (np.arange(size) + 0.5) / size
    bends = 0.4 * rng.normal(size=(count, 5)) @ np.cos(np.pi * np.outer(range(5), levels))
    rises = np.cumsum(np.gradient(ndtri(levels)) * np.exp(bends), axis=1)
    return rises - rises[:, [size // 2]] + rng.normal(size=(count, 1))


def covariances(rng, count, size):
    factors = rng.normal(size=(count, size, 2 * size))
    return factors @ factors.mT / (2 * size)


def correlations(rng, count, size):
    points = covariances(rng, count, size)
    scales = np.einsum("nii->ni", points) ** -0.5
    return points * scales[:, :, None] * scales[:, None]


def networks(rng, count, size):
    edges = np.triu(rng.gamma(0.5, size=(count, size, size)) + 0.01, 1)
    return laplacians(edges + edges.mT)


def laplacians(adjacency):
    return adjacency.sum(axis=2)[..., None] * np.eye(adjacency.shape[1]) - adjacency


SPACES = {
    "euclidean": vectors,
    "wasserstein": quantiles,
    "log_quantile_density": quantiles,
    "sphere": directions,
    "log_cholesky": covariances,
    "log_euclidean": covariances,
    "frobenius": covariances,
    "power": covariances,
    "affine": covariances,
    "bures_wasserstein": covariances,
    "correlation": correlations,
    "correlation/frobenius": correlations,
    "laplacian": networks,
    "laplacian/bures_wasserstein": networks,
}
# The side of a small point, a usual one, and one with ten times its entries.
POINT_SIZES = {vectors: (1, 10, 100), quantiles: (20, 100, 1000), directions: (2, 3, 30)}
MATRIX_SIZES = (3, 10, 32)


def point_sizes(name):
    return POINT_SIZES.get(SPACES[name], MATRIX_SIZES)


def space_of(name):
    """Return the space of a name such as "correlation/frobenius"."""
    family, _, metric = name.partition("/")
    return fa.get_space(family, **({"metric": metric} if metric else {}))


@dataclass
class Workload:
    name: str
    X: np.ndarray
    Y: np.ndarray
    groups: np.ndarray | None = None
    truth: np.ndarray | None = None

    def __post_init__(self):
        self.X, self.Y = np.asarray(self.X, dtype=float), np.asarray(self.Y, dtype=float)
        self.space = space_of(self.name)
        ends = self.X[np.random.default_rng(0).integers(len(self.X), size=(2, QUERIES))]
        self.queries = 0.8 * ends[0] + 0.2 * ends[1]
        self.bandwidth = 0.3 * self.X.std(axis=0) * np.sqrt(self.X.shape[1])

    def __str__(self):
        point = " × ".join(map(str, self.Y.shape[1:]))
        return f"n = {len(self.X)}, p = {self.X.shape[1]}, points of {point}"


def draw(name, n, p, size, rng):
    """Compose p transports and noise. Each bends through three directions of its own."""
    X = ndtr(0.8 * rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(n, 1)))
    space, sample = space_of(name), SPACES[name]
    geometry, anchors = resolve_geometry(space, sample(rng, 20 + 3 * p, size))
    base = geometry.encode(fa.frechet_mean(geometry.decode(anchors[:20]), space)[None])[0]
    truth = base
    for x, ends in zip(X.T, np.split(anchors[20:], p), strict=True):
        values, rows = np.unique(x.round(3), return_inverse=True)
        shapes, target = (values, np.sin(4 * values) ** 2, np.exp(-5 * values)), base
        for shape, end in zip(shapes, ends, strict=True):
            target = geometry.geodesic(target, end, shape * min(0.4, 0.7 / np.sqrt(p)))
        truth = geometry.transport(base, target[rows], truth)
    noise = geometry.geodesic(base, geometry.encode(sample(rng, n, size)), 0.3)
    Y = geometry.transport(base, noise, truth)
    if name == "laplacian/bures_wasserstein":  # its own projection would take longer than the fits
        return Workload(name, X, space.nearest(Y))
    return Workload(name, X, geometry.decode(Y), truth=truth if geometry.flat else None)


def data_folder():
    folder = Path(os.environ.get("FRECHET_ADDITIVE_DATA", ""))
    return folder if (folder / "ants_colony1").is_dir() else None


def ant_networks(folder):
    days = np.load(folder / "ants_colony1/adjacency_days1to11.npz")["adjacency"]
    return laplacians(days.astype(float))


def real_data():
    """Yield the title and the workload, with its numeric predictors, of each data set."""
    if not (folder := data_folder()):
        print("This section was skipped: set FRECHET_ADDITIVE_DATA.\n")
        return
    for title, name, X, y, groups, _ in cases(folder):
        groups = None if groups is None else np.asarray(groups)
        yield title, Workload(name, X.select_dtypes("number"), y, groups)
    days = np.arange(1, 12)[:, None]
    yield "Ant colony", Workload("laplacian/bures_wasserstein", days, ant_networks(folder))
