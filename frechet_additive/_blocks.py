"""Rows in blocks, so that the steps of a computation stay in the processor's cache."""

CACHE_ENTRIES = 60_000
FEWEST_ROWS = 256


def row_blocks(count: int, entries: int) -> list[slice]:
    """Split rows of so many entries each into blocks that fit the cache."""
    step = max(CACHE_ENTRIES // max(entries, 1), FEWEST_ROWS)
    return [slice(start, start + step) for start in range(0, count, step)]
