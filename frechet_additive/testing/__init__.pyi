from ._check import check_space as check_space
from ._check import parametrize_with_laws as parametrize_with_laws
from ._trial import BrokenLawError as BrokenLawError
