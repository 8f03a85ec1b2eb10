"""Tables 1 and 2 of the ADOPT paper, by the protocol that produced them or by its text.

python benchmarks/paper_tables.py [--protocol published|text] [--reps 200]
"""

import argparse

import numpy as np
from timing import print_table

import frechet_additive as fa

# (case, n): the published errors of ADOPT, global regression, the mean and ADR
TABLE_1 = {
    ("I", 100): (0.317, 0.591, 11.019, 0.761),
    ("I", 300): (0.181, 0.499, 11.119, 0.586),
    ("II", 100): (1.685, 6.636, 207.205, 80.411),
    ("II", 300): (1.121, 6.701, 211.297, 81.951),
}
# (case, m, n): the same without ADR
TABLE_2 = {
    ("I", 10, 100): (2.769, 9.495, 135.344),
    ("I", 10, 300): (1.655, 9.714, 136.122),
    ("I", 20, 100): (5.712, 14.110, 192.688),
    ("I", 20, 300): (3.788, 14.254, 193.796),
    ("II", 10, 100): (4.146, 18.507, 96.562),
    ("II", 10, 300): (2.702, 18.808, 97.047),
    ("II", 20, 100): (8.921, 28.237, 143.382),
    ("II", 20, 300): (6.435, 28.512, 144.088),
}
COLUMNS = ["Default", "Algorithm 1", "Global", "Mean", "ADR"]
FRESH_POINTS = 200


def predictions(sample, at):
    """Yield each column's predictions."""
    X, y, space = sample.X, sample.y, sample.y.space
    yield fa.AdditiveFrechetRegressor(space).fit(X, y).predict(at)
    yield (
        fa.AdditiveFrechetRegressor(space, None, "local_linear", refine=False).fit(X, y).predict(at)
    )
    yield fa.GlobalFrechetRegressor(space).fit(X, y).predict(at)
    yield fa.frechet_mean(y, space)[None]
    if space == "wasserstein":
        densities = fa.get_space("log_quantile_density", levels=y.labels)
        yield (
            fa.AdditiveFrechetRegressor(densities)
            .fit(X, densities.nearest(np.asarray(y)))
            .predict(at)
        )


def published_error(predicted, truth, sample):
    if truth.ndim == 2:
        return 1e3 * np.mean((predicted - truth) ** 2)
    gaps = np.linalg.cholesky(predicted) - np.linalg.cholesky(truth)
    return 1e2 * np.linalg.norm(gaps, axis=(1, 2)).mean()


def equation_12(predicted, truth, sample):
    params = {"levels": sample.y.labels} if truth.ndim == 2 else {}
    return 1e3 * np.mean(fa.get_space(sample.y.space, **params).distance(predicted, truth) ** 2)


def row(cell, published, protocol, reps):
    case, *size, n = cell
    simulate = fa.datasets.simulate_matrices if size else fa.datasets.simulate_distributions
    errors = []
    for rep in range(reps):
        rng = np.random.default_rng([0, rep])
        sample = simulate(n, case, *size, protocol=protocol, random_state=rng)
        at = sample.X if protocol == "published" else rng.uniform(size=(FRESH_POINTS, 3))
        truth, error = (
            sample.truth_at(at),
            published_error if protocol == "published" else equation_12,
        )
        errors.append([error(predicted, truth, sample) for predicted in predictions(sample, at)])
    cells = [f"{error:#.3g}".rstrip(".") for error in np.mean(errors, axis=0)]
    cells[0] += f" ± {np.std(errors, axis=0, ddof=1)[0] / np.sqrt(reps):.3f}"
    if protocol == "published":
        cells[1:] = [
            f"{ours} ({theirs})" for ours, theirs in zip(cells[1:], published, strict=True)
        ]
    return [*cell, *cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocol", choices=["published", "text"], default="published")
    parser.add_argument("--reps", type=int, default=200)
    options = parser.parse_args()
    for table, header in [
        (TABLE_2, ["Case", "m", "n", *COLUMNS[:-1]]),
        (TABLE_1, ["Case", "n", *COLUMNS]),
    ]:
        print_table(header, (row(*item, options.protocol, options.reps) for item in table.items()))


if __name__ == "__main__":
    main()
