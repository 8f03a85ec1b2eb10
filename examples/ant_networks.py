"""Regress an ant colony's contact network on the day, under two metrics.

    FRECHET_ADDITIVE_DATA=FOLDER python examples/ant_networks.py OUTPUT

The data are those of Mersch, Crespi and Keller (2013); the experiment is Nguyen and Uribe's.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from sklearn.cluster import SpectralClustering

import frechet_additive as fa

COLOURS = {"observed": "black", "Bures-Wasserstein": "tab:blue", "Frobenius": "tab:orange"}


def laplacians_of(adjacency):
    return adjacency.sum(axis=-1)[..., None] * np.eye(adjacency.shape[-1]) - adjacency


def adjacency_of(laplacians):
    return -laplacians * (1 - np.eye(laplacians.shape[-1]))


def modularity(adjacency, communities):
    """Return Newman's modularity of one partition, for each network."""
    shares = adjacency / adjacency.sum(axis=(1, 2), keepdims=True)
    ends = shares.sum(axis=2)
    together = communities[:, None] == communities
    return np.sum((shares - ends[:, :, None] * ends[:, None]) * together, axis=(1, 2))


def plot_gradient_norms(days, embedded, weights, dominant):
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    steps = {}
    for day, row, holds in zip(days, weights, dominant, strict=True):
        start = np.eye(embedded.shape[1])
        trace = fa.means.trace_mean(embedded, "bures_wasserstein", row, "gradient_descent", start)
        steps[int(day)] = len(trace.gradient_norm) - 1 if trace.converged else "not converged"
        label = f"dominance {'holds' if holds else 'fails'}"
        axes.semilogy(trace.gradient_norm, color="tab:green" if holds else "tab:red", label=label)
    print("Steps of gradient descent, by day:", steps)
    lines = {line.get_label(): line for line in axes.lines}
    axes.legend(lines.values(), lines)
    axes.set(xlabel="Iteration", ylabel="Gradient norm", title="Gradient descent, one line a day")
    return figure


def plot_degrees(days, networks):
    shown = [0, len(days) // 2, len(days) - 1]
    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, k in zip(figure.subplots(1, 3, sharex=True, sharey=True), shown, strict=True):
        for name, adjacency in networks.items():
            axes.ecdf(adjacency[k].sum(axis=1), color=COLOURS[name], label=name)
        axes.set(title=f"Day {days[k]}", xlabel="Degree (contacts of one ant)")
    figure.axes[0].set_ylabel("Share of ants at or below")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def plot_modularity(days, networks, communities):
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, adjacency in networks.items():
        axes.plot(days, modularity(adjacency, communities), "o-", color=COLOURS[name], label=name)
    axes.set(xlabel="Day", ylabel="Modularity of three fixed communities", xticks=days)
    axes.legend()
    return figure


def errors(predicted, observed, communities):
    degrees = zip(predicted.sum(axis=2), observed.sum(axis=2), strict=True)
    gaps = modularity(predicted, communities) - modularity(observed, communities)
    return {
        "degrees": np.mean([stats.wasserstein_distance(*pair) for pair in degrees]),
        "modularity": np.abs(gaps).mean(),
        "edge weights": np.sqrt(np.mean((predicted - observed) ** 2)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the figures")
    parser.add_argument("--ants", type=int, default=113, help="keep only the first few ants")
    options = parser.parse_args()
    if "FRECHET_ADDITIVE_DATA" not in os.environ:
        sys.exit("Skipped: set FRECHET_ADDITIVE_DATA to the folder that holds ants_colony1.")
    data = np.load(
        Path(os.environ["FRECHET_ADDITIVE_DATA"], "ants_colony1/adjacency_days1to11.npz")
    )
    days, observed = data["days"], data["adjacency"][:, : options.ants, : options.ants]
    X, laplacians, size = pd.DataFrame({"day": days}), laplacians_of(observed), observed.shape[1]
    options.output.mkdir(parents=True, exist_ok=True)

    embedded = np.linalg.inv(laplacians + 1 / size)  # equals L⁺ + 11ᵀ/d
    weights = (1 + np.outer(stats.zscore(days), stats.zscore(days))) / len(days)
    dominant = fa.theory.spectral_dominance(embedded, weights).holds
    paper = fa.GlobalFrechetRegressor("bures_wasserstein").fit(X, embedded)
    print("As L⁺ + 11ᵀ/d, dominance holds between days", fa.theory.guaranteed_range(paper))
    edges = adjacency_of(np.linalg.inv(paper.predict(X)) - 1 / size)
    negative = (edges < 0).sum(axis=(1, 2)) / (size * (size - 1))
    print(f"Negative edges before projection: {negative.min():.1%} to {negative.max():.1%}")

    models = {
        name: fa.GlobalFrechetRegressor(fa.get_space("laplacian", metric=metric))
        for name, metric in [("Bures-Wasserstein", "bures_wasserstein"), ("Frobenius", "frobenius")]
    }
    fits = {name: adjacency_of(m.fit(X, laplacians).predict(X)) for name, m in models.items()}
    interval = fa.theory.guaranteed_range(models["Bures-Wasserstein"])
    print("On the complement of 1, it holds between days", interval)

    clustering = SpectralClustering(3, affinity="precomputed", random_state=0)
    communities = clustering.fit_predict(observed.mean(axis=0))
    table = {}
    for name, model in models.items():
        held_out = [
            model.fit(X[days != day], laplacians[days != day]).predict(X[days == day])[0]
            for day in days
        ]
        table[name, "fitted"] = errors(fits[name], observed, communities)
        table[name, "held out"] = errors(adjacency_of(np.array(held_out)), observed, communities)
    print("Mean errors:", pd.DataFrame(table).T.round(4), sep="\n")

    networks = {"observed": observed} | fits
    figures = {
        "ant_gradient_norms": plot_gradient_norms(days, embedded, weights, dominant),
        "ant_degrees": plot_degrees(days, networks),
        "ant_modularity": plot_modularity(days, networks, communities),
    }
    for name, figure in figures.items():
        figure.savefig(options.output / f"{name}.png")


if __name__ == "__main__":
    main()
