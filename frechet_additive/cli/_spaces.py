"""The command ``spaces``."""

import click

from ..registry import installed, list_spaces

# Written here, because asking the spaces themselves would import them all.
BUILT_IN = {
    "affine": "Positive definite matrices, whatever the variables' units.",
    "bures_wasserstein": "Positive definite matrices, under optimal transport.",
    "correlation": "Correlation matrices. Parameter: metric.",
    "euclidean": "Numbers, vectors and arrays.",
    "frobenius": "Semidefinite matrices, entry by entry.",
    "laplacian": "Networks. Parameters: metric, signed.",
    "log_cholesky": "Positive definite matrices, by their Cholesky factors.",
    "log_euclidean": "Positive definite matrices, by their logarithms.",
    "log_quantile_density": "Distributions without ties, by their shape. Parameter: unit.",
    "power": "Semidefinite matrices, by a power. Parameter: alpha.",
    "sphere": "Angles, directions, places and shares.",
    "wasserstein": "Distributions. Parameters: lower, upper.",
}


@click.command()
def spaces() -> None:
    """List the spaces that "fit --space" takes, plugins included."""
    names = list_spaces()
    sources = {entry.name: entry.dist.name for entry in installed() if entry.dist}
    for name in names:
        source = sources.get(name)
        built_in = BUILT_IN.get(name, "") if source == "frechet-additive" else None
        text = f"From the plugin {source}." if built_in is None and source else built_in or ""
        click.echo(f"{name:{max(map(len, names))}}  {text}".rstrip())
