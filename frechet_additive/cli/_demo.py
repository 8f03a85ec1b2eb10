"""The command ``demo``."""

from pathlib import Path

import click

import frechet_additive as fa

from .._atomic import written_whole
from ._messages import step
from ._options import check_outputs

TERMS = {
    "temp": "smooth",
    "humid": "smooth",
    "visib": "smooth",
    "precip": "smooth",
    "day_of_year": "periodic=365",
    "weekday": "categorical",
}
RESPONSE = "departure delay (minutes)"


@click.command()
@click.argument("folder", default="demo-output", type=click.Path(file_okay=False, path_type=Path))
def demo(folder: Path) -> None:
    """Fit the bundled flight delays, and show what explains them.

    It prints the cross-validated R² of three models, and saves the additive model, a picture of
    each predictor's effect and a report in FOLDER (by default demo-output).
    """
    folder.mkdir(parents=True, exist_ok=True)
    saved, picture, page = (str(folder / n) for n in ("delays.model", "effects.png", "report.html"))
    check_outputs([saved, picture, page], [])
    with step("Fitting (the first run also compiles)", 1, 4):
        X, y, dates = fa.datasets.load_flight_delays()
        X = X[list(TERMS)]
        model = fa.AdditiveFrechetRegressor("wasserstein", TERMS).fit(X, y, groups=dates)
        model.metadata_ = {"id": [X.index.name]}
        fa.save(model, saved)
    click.echo(
        f"The distribution of departure delays on {len(y):,} airport-days of 2013 in New York,\n"
        f"from {', '.join(TERMS)}.\n"
    )
    with step("Cross-validating", 2, 4):
        scores = fa.compare(X, y, "wasserstein", groups=dates, terms=TERMS)
    click.echo("Cross-validated R², with whole days held out:")
    for name, score in scores.iterrows():
        click.echo(f"  {name:9} {score['r2']:6.3f} ± {score['r2_se']:.3f}")
    with step("Drawing", 3, 4), written_whole(picture) as draft:
        fa.plot_effects(model, response=RESPONSE).savefig(draft, dpi=150)
    with step("Writing the report", 4, 4):
        fa.report(model, X, y, page, groups=dates, response=RESPONSE)
    click.echo(f"\nEffects  {picture}\nReport   {page}\nModel    {saved}")
