"""FRiSO, with the ridge fit that it tunes and its minimiser."""
