"""Ways to minimise a problem. Each derives from ``solver.Solver`` and has a line in ``names``."""
