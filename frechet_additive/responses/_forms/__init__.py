"""The conversions to points. A new form is a function here, and an entry in ``FORMS``."""
