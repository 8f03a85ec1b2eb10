"""Fréchet means with signed weights.

``_mean`` checks the input and ``_routes`` picks a route from the space's abilities. Where no short
one is open, ``_iteration`` runs ``_solvers`` on ``_problems``, and ``_search`` makes sure that they
ended at a minimum.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
