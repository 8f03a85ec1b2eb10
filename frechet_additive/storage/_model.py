"""Saving and loading, and the errors that users see."""

import os
from typing import Any

from sklearn.exceptions import NotFittedError

from .._files import existing_file
from ..estimators import FrechetRegressor
from ..protocol import SpaceLike
from ._archive import read_archive, write_archive
from ._document import SCHEMAS, from_document, to_document
from ._values import MissingSpaceError


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator to one file, which every later release can read.

    The file holds JSON and arrays, and no pickle. It appears whole or not at all. A space is
    stored by its name and parameters; one without a name must be passed to ``load``.

    Parameters
    ----------
    model : AdditiveFrechetRegressor, GlobalFrechetRegressor or LocalFrechetRegressor
        A dict of plain values in its attribute ``metadata_`` is saved with it.
    path : path

    Examples
    --------
    >>> import tempfile
    >>> from frechet_additive import GlobalFrechetRegressor
    >>> model = GlobalFrechetRegressor("wasserstein").fit([[0], [1]], [[0, 1], [1, 3]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(model, f"{folder}/line.model")
    ...     load(f"{folder}/line.model").predict([[2]])
    array([[2., 5.]])
    """
    name = next((name for name, s in SCHEMAS.items() if type(model) is s.estimator), None)
    if name is None:
        raise TypeError(
            f"A {type(model).__name__} cannot be saved. Pass an additive, global or local "
            "estimator, and then the path. Of a search, pass its best_estimator_."
        )
    if not hasattr(model, "predictors_"):
        raise NotFittedError(f"This {type(model).__name__} is not fitted yet. Fit it, then save.")
    write_archive(to_document(model, name), path)


def load(path: str | os.PathLike[str], *, space: SpaceLike | None = None) -> FrechetRegressor:
    """Read an estimator that ``save`` wrote. No code from the file is run.

    Parameters
    ----------
    path : path
    space : str or GeodesicTransportSpace, optional
        The space of the fit, where it cannot be found by name: a ``GeomstatsSpace``, or a class
        that was never registered.

    Raises
    ------
    ValueError
        If the file is damaged, foreign, too large or of a newer format, or its space is missing.
    """
    file = existing_file(path)
    document = read_archive(file)
    try:
        return from_document(document, space)
    except MissingSpaceError as error:
        raise ValueError(f"{file} {error}") from None
    except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as e:
        fault = f"{e} is missing or unknown" if isinstance(e, KeyError) else str(e).rstrip(".")
        raise ValueError(
            f"{file} does not make a consistent model: {fault}. "
            + (
                "Save it again, or use the releases of the library and its plugins that wrote it."
                if space is None
                else "Pass the space that it was fitted in, with the same parameters."
            )
        ) from e
