"""When a signed Bures-Wasserstein mean is certain to exist, after Nguyen and Uribe."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
