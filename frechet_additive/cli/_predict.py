"""The command ``predict``."""

import sys
from typing import Any

import click

import frechet_additive as fa

from ._messages import step
from ._options import READING, Command, check_outputs, flag, given, names, option, reading_options


def _predict(model: str, table: str, out: str | None, **options: Any) -> None:
    """Predict from a saved MODEL, for each row of a TABLE.

    \b
      frechet-additive predict delays.model new_days.csv > predictions.csv

    The table needs the model's predictors, in any order; other columns are ignored. The result
    is CSV, with the ids and a row for each row of the table. Its columns are quantiles (q0.25),
    entries of a matrix or weights of edges (left:right), shares, angles or coordinates.
    """
    check_outputs([out], [model, table])
    with step("Reading", 1, 2):
        from ..responses import check_csv_name, write_table
        from ._columns import as_columns
        from ._new_rows import note_held_rows, read_new_rows

        check_csv_name(out or "")
        fitted = fa.load(model)
        reading = given(options, READING)
        ids, X = read_new_rows(fitted, table, options["id"], options["allow_missing"], reading)
    with step("Predicting", 2, 2):
        columns = as_columns(fitted, fitted.predict(X), options["quantity"]).set_axis(X.index)
        result = ids.join(columns.rename(columns={name: f"{name}_predicted" for name in ids}))
    note_held_rows(fitted, X)
    write_table(result, out or sys.stdout)
    sys.stdout.flush()  # here, where click still keeps a closed pipe quiet


predict = Command(
    _predict,
    {
        "Options": [
            click.Argument(["model"]),
            click.Argument(["table"]),
            option("--out", "FILE", "Write here, and not to standard output."),
            option("--id", "COLUMNS", "The columns to copy. By default the id of the fit.", names),
            option(
                "--quantity",
                "NAME",
                "What to write: point, for the points as the model holds them, or a quantity of "
                "the space, such as correlation, or response for a mean and percentiles.",
            ),
            flag("--allow-missing", "Leave the cells empty for a row that lacks a predictor."),
        ],
        "Reading tables": reading_options(),
    },
)
