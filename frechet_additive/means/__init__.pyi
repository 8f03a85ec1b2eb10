from ._mean import frechet_mean as frechet_mean
from ._mean import sample_mean as sample_mean
from ._mean import signed_means as signed_means
