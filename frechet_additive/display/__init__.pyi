from ._plots.effects import plot_effects as plot_effects
from ._plots.transports import plot_transports as plot_transports
from ._report.page import report as report
from ._tables.effects import effects as effects
from ._tables.profiles import profile_effects as profile_effects
