from ._base import Space as Space
from ._euclidean import Euclidean as Euclidean
from ._flat import FlatSpace as FlatSpace
from ._log_cholesky import LogCholesky as LogCholesky
from ._wasserstein import Wasserstein as Wasserstein
