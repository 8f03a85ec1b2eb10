from ._flight_delays import Dataset as Dataset
from ._flight_delays import load_flight_delays as load_flight_delays
from ._simulations import Simulation as Simulation
from ._simulations import simulate_distributions as simulate_distributions
from ._simulations import simulate_matrices as simulate_matrices
