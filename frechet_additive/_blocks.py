"""Rows in blocks, so that the steps of a computation stay in the processor's cache."""

CACHE_ENTRIES = 60_000
FEWEST_ROWS = 256
# A batch of fewer blocks is not worth a thread, and more batches only add partial results.
FEWEST_BLOCKS = 4
MOST_BATCHES = 16


def row_blocks(count: int, entries: int) -> list[slice]:
    """Split rows of so many entries each into blocks that fit the cache."""
    step = max(CACHE_ENTRIES // max(entries, 1), FEWEST_ROWS)
    return [slice(start, start + step) for start in range(0, count, step)]


def row_batches(count: int, entries: int) -> list[list[slice]]:
    """Deal those blocks out into batches that are each worth a thread."""
    blocks = row_blocks(count, entries)
    batches = min(max(len(blocks) // FEWEST_BLOCKS, 1), MOST_BATCHES)
    return [blocks[first::batches] for first in range(batches)]
