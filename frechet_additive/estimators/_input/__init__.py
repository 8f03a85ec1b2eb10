"""The checks at the public boundary, from the arguments of ``fit`` to a ``Training``."""
