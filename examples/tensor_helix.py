"""Regress diffusion tensors along a helix on their index, as Nguyen and Uribe do.

    python examples/tensor_helix.py OUTPUT

The backbone is (10 cos t, 10 sin t, 5 t), for t evenly spaced over one turn. The tensor at t has
the diffusivity 1.7 along the backbone and 0.3 across it, in µm²/ms, as white matter has.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import frechet_additive as fa

SPACE = fa.get_space("bures_wasserstein")
ALONG, ACROSS = 1.7, 0.3
TARGETS = (0.2, 0.4, 0.6, 0.8)
ITERATIONS, BATCH = 100, 16


def helix(count):
    """Return the backbone's points (n, 3) and their tensors (n, 3, 3)."""
    t = np.linspace(0, 2 * np.pi, count)
    places = np.column_stack([10 * np.cos(t), 10 * np.sin(t), 5 * t])
    tangents = np.column_stack([-2 * np.sin(t), 2 * np.cos(t), np.ones(count)]) / np.sqrt(5)
    return places, ACROSS * np.eye(3) + (ALONG - ACROSS) * tangents[:, :, None] * tangents[:, None]


def plot_objectives(tensors, runs):
    index = np.arange(len(tensors))
    scores = (index - index.mean()) / index.std()
    figure, table = Figure(figsize=(8, 5.5), layout="constrained"), {}
    for axes, share in zip(figure.subplots(2, 2, sharex=True).flat, TARGETS, strict=True):
        target = round(share * len(tensors))
        weights = (1 + scores[target] * scores) / len(tensors)
        least = weights @ SPACE.distance(fa.frechet_mean(tensors, SPACE, weights), tensors) ** 2
        excess = []
        for seed in range(runs):
            solver = fa.means.RSGD(1e-9, ITERATIONS, BATCH, epoch_length=ITERATIONS, seed=seed)
            trace = fa.means.trace_mean(tensors, SPACE, weights, solver, start=np.eye(3))
            excess.append(trace.objective - least)
            axes.semilogy(excess[-1], color="tab:blue", alpha=0.5, linewidth=0.8)
        axes.set_title(f"Index {target:,}: minimum {least:.3f}")
        table[target] = {
            "dominance margin": fa.theory.spectral_dominance(tensors, weights).margin,
            "pairwise margin": fa.theory.pairwise_condition(tensors, weights).margin,
            "minimum": least,
            "first excess": excess[0][0],
            "last excess, median": np.median([curve[-1] for curve in excess]),
            "last excess, worst": max(curve[-1] for curve in excess),
        }
    print(pd.DataFrame(table).round(5))
    figure.supxlabel("Iteration of R-SGD")
    figure.supylabel("Objective above its minimum")
    return figure


def plot_ellipsoids(places, panels):
    """Draw each tensor with half-axes in proportion to its diffusivities, coloured by direction."""
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, np.pi, 13))
    ball = np.stack([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)], axis=-1)
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    grid = figure.subplots(1, len(panels), subplot_kw={"projection": "3d"})
    for axes, (title, tensors) in zip(grid, panels.items(), strict=True):
        for place, tensor in zip(places, tensors, strict=True):
            colour = np.abs(np.linalg.eigh(tensor)[1][:, -1]).clip(0, 1)
            axes.plot_surface(*(place + 1.1 * ball @ tensor).T, color=colour, linewidth=0)
        axes.set(title=title, xticks=[-10, 0, 10], yticks=[-10, 0, 10], zticks=[0, 15, 30])
        axes.set_aspect("equal")
        axes.view_init(elev=40, azim=-20)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the figures")
    parser.add_argument("--tensors", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=10, help="runs at each target")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    places, tensors = helix(options.tensors)
    plot_objectives(tensors, options.runs).savefig(options.output / "helix_objectives.png")

    X = pd.DataFrame({"index": np.arange(len(tensors))})
    shown = np.linspace(0, len(tensors) - 1, 20).round().astype(int)
    models = {
        "Global": fa.GlobalFrechetRegressor(SPACE).fit(X, tensors),
        "Additive": fa.AdditiveFrechetRegressor(SPACE).fit(X, tensors),
    }
    print("Dominance holds between the indices", fa.theory.guaranteed_range(models["Global"]))
    panels = {"True": tensors[shown]}
    for name, model in models.items():
        panels[name] = model.predict(X.iloc[shown])
        error = SPACE.distance(panels[name], tensors[shown]).mean()
        print(f"{name}: mean distance {error:.2g} from the 20 true tensors")
    plot_ellipsoids(places[shown], panels).savefig(options.output / "helix_ellipsoids.png")


if __name__ == "__main__":
    main()
