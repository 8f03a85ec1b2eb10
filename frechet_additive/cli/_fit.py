"""The command ``fit``."""

from typing import Any

import click

import frechet_additive as fa

from ._forms import FORM_OPTIONS, FORMS, Form
from ._messages import show, step
from ._options import (
    Command,
    assignment,
    check_outputs,
    flag,
    given,
    names,
    option,
    reading_options,
)

MODELS = {
    "additive": "AdditiveFrechetRegressor",
    "global": "GlobalFrechetRegressor",
    "local": "LocalFrechetRegressor",
}
REPORT_LABELS = ("title", "response")
MOST_FREEDOM = 30  # few true effects need more, but dependent units are fitted with more


def _fit(out: str, report: str | None, **options: Any) -> None:
    """Fit a model to a table of predictors and a file of responses.

    \b
    Distributions from one row for each flight, with the day's weather:
      frechet-additive fit --predictors days.csv --responses flights.csv \\
          --id unit --as samples --groups date --out delays.model \\
          --terms temp,weekday,day_of_year:periodic=365

    \b
    Histograms that share a file with their predictors:
      frechet-additive fit --predictors life_tables.csv --id name,year \\
          --where sex=female --as histograms --upper 105 \\
          --terms year,tfr --groups name --out deaths.model

    Tables may be CSV or TSV, compressed or not, Excel or Parquet. Rows are matched by id, so
    their order does not matter. Nothing is dropped or repaired unless you ask for it.
    """
    check_outputs([out, report], [options["predictors"], options["responses"]])
    if report is None and given(options, REPORT_LABELS):
        raise click.UsageError("--title and --response-name label the report. Pass --report too.")
    steps = 3 + (report is not None)
    with step("Reading", 1, steps):
        from ._summary import summary
        from ._training import read_training

        model = _estimator(options["model"], dict(options["model_param"]))
        data = read_training(options)
    with step("Fitting", 2, steps):
        model.set_params(space=data.y.space, terms=data.terms or None)
        model.fit(data.X, data.y, sample_weight=data.weights, groups=data.groups)
    if data.groups is None:
        _note_wiggly_terms(model)
    with step("Saving", 3, steps):
        model.metadata_ = data.metadata
        fa.save(model, out)
        text = summary(model, options["model"], data)
    try:
        click.echo(f"{text}\nSaved the model as {out}")
    finally:  # a reader that has gone, such as head, must not cost the report
        if report is not None:
            with step("Writing the report", 4, steps):
                labels = given(options, REPORT_LABELS)
                fa.report(model, data.X, data.y, report, data.groups, data.weights, **labels)
    if report is not None:
        click.echo(f"Saved the report as {report}")


def _note_wiggly_terms(model: Any) -> None:
    wiggly = [
        f'"{name}" takes {freedom:.0f}'
        for name, freedom in getattr(model, "degrees_of_freedom_", {}).items()
        if freedom > MOST_FREEDOM and model.terms_[name] != "categorical"
    ]
    if wiggly:
        show(
            "Warning",
            f"{' and '.join(wiggly)} degrees of freedom, and may follow noise. If units depend on "
            "each other, as the hours of a day do, name the column that marks them in --groups.",
        )


def _estimator(kind: str, parameters: dict[str, Any]) -> Any:
    model = getattr(fa, MODELS[kind])(None)
    known = [name for name in model.get_params() if name not in ("space", "terms")]
    if unknown := [name for name in parameters if name not in known]:
        raise click.UsageError(
            f'The {kind} model has no parameter "{unknown[0]}". Choose from {", ".join(known)}.'
        )
    return model.set_params(**parameters)


fit = Command(
    _fit,
    {
        "Files": [
            option("--predictors", "FILE", "A table with a row for each unit.", required=True),
            option("--responses", "FILE", "By default the same file."),
            option("--as form", "FORM", "Their form: see below.", Form(FORMS), required=True),
            option("--id", "COLUMNS", "The columns that identify a unit.", names),
            option("--response-id", "COLUMNS", "The responses' id, if named otherwise.", names),
            option("--out", "FILE", "Where to save the model.", required=True),
            option("--report", "FILE", "Also write an HTML page: accuracy, effects and tests."),
            option("--title", "TEXT", "The report's title."),
            option("--response-name response", "TEXT", 'For the report, as in "age at death".'),
        ],
        "Forms of responses": list(FORMS.items()),
        "Model": [
            option(
                "--terms",
                "COLUMN[:KIND],...",
                "The predictors; by default all columns without another role, such as the id. "
                "A kind is smooth, linear, "
                "categorical or periodic=PERIOD; by default numbers are smooth and text is "
                "categorical.",
                names,
            ),
            option("--groups", "COLUMN", "Marks units that depend on each other, such as a day's."),
            option("--weights", "COLUMN", "Each unit's weight, such as a population."),
            option(
                "--model",
                "KIND",
                "additive (default): a curve for each predictor. global: like linear regression. "
                "local: like kernel smoothing.",
                click.Choice(MODELS),
                default="additive",
            ),
            option(
                "--model-param",
                "NAME=VALUE",
                "Such as select=true or bandwidth=0.5. May be repeated.",
                assignment,
                multiple=True,
            ),
            option("--space", "NAME", 'By default the form\'s own. See "frechet-additive spaces".'),
            option(
                "--space-param",
                "NAME=VALUE",
                "Of --space, or of the form's own space, such as lower=0. May be repeated.",
                assignment,
                multiple=True,
            ),
        ],
        "Rows": [
            option(
                "--where",
                "CONDITION",
                'Use only such rows: sex=female, origin=EWR,JFK or "speed>0". May be repeated.',
                multiple=True,
            ),
            flag("--drop-missing", "Drop rows that lack a value in a column that is used."),
            flag("--drop-unmatched", "Drop ids that only one of the two files has."),
            option(
                "--invalid",
                "WHAT",
                "For responses that are no points of the space: raise (default), drop or nearest.",
                click.Choice(["raise", "drop", "nearest"]),
                default="raise",
            ),
        ],
        "Details of a form (an error asks for those that are needed)": FORM_OPTIONS,
        "Reading tables": reading_options(),
    },
)
