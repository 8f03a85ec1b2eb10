"""The HTML report: its numbers, its sections and the page."""
