from ._effect_plot import plot_effects as plot_effects
from ._effects import effects as effects
from ._profiles import profile_effects as profile_effects
from ._report import report as report
from ._transport_plot import plot_transports as plot_transports
