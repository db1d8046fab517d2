from .core.errors import ConvergenceWarning as ConvergenceWarning
from .core.errors import InputError as InputError
from .core.hypergraph import Hypergraph as Hypergraph

__version__: str
from .intervals.solve import Solution as Solution
from .intervals.solve import potential as potential
from .intervals.solve import solve as solve
