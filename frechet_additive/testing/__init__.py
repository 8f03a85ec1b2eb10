"""Conformance checks, which tell the author of a space where its geometry is wrong."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
