"""The command line. Each command imports the numerical libraries only once it runs."""

from ._main import main, run

__all__ = ["main", "run"]
