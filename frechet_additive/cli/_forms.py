"""The forms that ``--as`` names, and their options."""

import click

from ._options import count_or_levels, flag, literal, names, one_or_more, option

FORMS = {
    "samples": "Distributions: a row for each observation.",
    "counts": "Distributions: a row or a column for each value.",
    "histograms": "Distributions: a column for each bin (d1_4, 5-9, 100+), or a row.",
    "densities": "Distributions: a row or a column for each grid point.",
    "quantiles": "Distributions: a column for each level (q0.25, p25), or a row.",
    "time_series": "Correlations or covariances: a row for each time or reading, or .npz.",
    "matrices": "Matrices: .npy, .npz, a column for each entry (Dxy, a:b), or a row.",
    "edges": "Networks: a row for each edge.",
    "adjacency": "Networks: laid out as for matrices.",
    "angles": "Directions: a column of angles.",
    "coordinates": "Places: latitude and longitude.",
    "compositions": "Shares: a column for each part.",
    "vectors": "Any other points: a column for each coordinate.",
}


class Form(click.Choice[str]):
    """A form's name, with a hyphen or an underscore."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).lower().replace("-", "_")


KINDS = click.Choice(["correlation", "covariance"])
# Each is named after the parameter of fa.responses that it sets.
FORM_OPTIONS = [
    option("--value", "COLUMNS", "The columns, or the array, of the values.", one_or_more),
    option("--response-weight weight", "COLUMN", "samples, edges: each row's weight."),
    option("--levels", "N|P,P,...", "How many quantiles to keep (100), or which.", count_or_levels),
    option("--count", "COLUMNS", "counts, histograms: the counts.", one_or_more),
    option("--edges", "X,X,...", "histograms: the bins' edges, or their columns.", literal),
    option("--lower", "X", "histograms: where an open first bin starts.", float),
    option("--upper", "X", "histograms: where an open last bin ends.", float),
    option("--density", "COLUMNS", "densities: the heights.", one_or_more),
    option("--grid", "X,X,...", "densities: the grid, or its column.", literal),
    option("--at", "P,P,...", "quantiles: their levels, or the column of those.", literal),
    option("--time", "COLUMN", "time_series: the time."),
    option("--variable", "COLUMN", "time_series: what each reading is of."),
    option("--kind", "KIND", "time_series: correlation (default) or covariance.", KINDS),
    option("--shrinkage", "HOW", "time_series: ledoit_wolf, oas, or 0 to 1.", literal),
    option("--labels", "NAMES", "The variables' names, or the array of those.", one_or_more),
    option("--row", "COLUMN", "matrices: each entry's row."),
    option("--column", "COLUMN", "matrices: each entry's column."),
    option("--diagonal", "X", "matrices: the diagonal, if the file has none.", float),
    option("--source", "COLUMN", "edges: one end."),
    option("--target", "COLUMN", "edges: the other end."),
    option("--nodes", "NAMES", "edges: all nodes, if some have no edge.", names),
    flag("--unweighted", "edges: count each row as 1.", default=None),
    flag("--directed", "edges, adjacency: add up the two directions.", default=None),
    option("--unit", "UNIT", "angles: degrees, radians, or a full turn such as 24.", literal),
    option("--latitude", "COLUMN", "coordinates: degrees north."),
    option("--longitude", "COLUMN", "coordinates: degrees east."),
]
