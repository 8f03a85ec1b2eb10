"""What bands and term tests share: a fit made linear, least squares on it, and resamples."""
