from ._existence import Condition as Condition
from ._existence import eigenvalue_bounds as eigenvalue_bounds
from ._existence import pairwise_condition as pairwise_condition
from ._existence import spectral_dominance as spectral_dominance
from ._range import guaranteed_range as guaranteed_range
from ._uniqueness import Uniqueness as Uniqueness
from ._uniqueness import uniqueness as uniqueness
