"""The stated limits. Each lies above what users really bring, and is refused quickly."""

MAX_CATEGORY_LEVELS = 2000
"""Levels of one categorical predictor."""

MAX_MATRIX_SIZE = 2000
"""Rows of one matrix: regions of an atlas, nodes of a network."""

MAX_UNPACKED_BYTES = 4 * 2**30
"""Size of one file once unpacked, and of the points that one conversion makes."""

MAX_WORKBOOK_BYTES = 2**30
"""Size of an Excel workbook once unpacked. Its XML is far slower to read than other files."""

MAX_MODEL_JSON_BYTES = 2**26
"""Size of the JSON in a saved model: its names, labels and levels, but not its arrays."""

MAX_COMPRESSION_RATIO = 200
"""Growth of a gzip, bzip2 or xz file, which does not state its size, past ``ANY_RATIO_BYTES``."""

ANY_RATIO_BYTES = 2**27
"""Unpacked size up to which a file may be compressed however well."""


def check_size(what: str, size: int, limit: int | None = None) -> None:
    """Refuse data of more bytes than the limit."""
    limit = MAX_UNPACKED_BYTES if limit is None else limit
    if size > limit:
        raise ValueError(
            f"{what} would take more than the limit of {limit / 2**20:,.0f} MiB. Split the data, "
            "or keep only the part that you need."
        )
