"""Regression for responses that are distributions, matrices, networks or directions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
