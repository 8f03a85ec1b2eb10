"""The parameters of classes and functions, the users' own among them."""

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


def arguments_of(instance: Any) -> dict[str, Any]:
    """Return the arguments that rebuild an object, from its attributes of the same names."""
    return {name: getattr(instance, name) for name in class_parameters(type(instance))}
