from .core.errors import ConvergenceWarning as ConvergenceWarning
from .core.errors import InputError as InputError
from .core.hypergraph import Hypergraph as Hypergraph

__version__: str
