"""The parameters of classes and factories that users write."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any


def parameters_of(factory: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Return the parameters, even if their annotations name what only a type checker imports.

    >>> [*parameters_of(lambda levels, support=None: None)]
    ['levels', 'support']
    """
    return inspect.signature(factory, annotation_format=Format.FORWARDREF).parameters


class_parameters: Callable[[Any], Mapping[str, inspect.Parameter]] = cache(parameters_of)
