from .core.errors import ConvergenceWarning as ConvergenceWarning
from .core.errors import InputError as InputError
from .core.hypergraph import Hypergraph as Hypergraph
from .intervals.solve import Solution as Solution
from .intervals.solve import potential as potential
from .intervals.solve import solve as solve
from .io.formats import read as read
from .io.formats import write as write
from .io.interop import as_hypergraph as as_hypergraph
from .io.interop import from_hyperedge_index as from_hyperedge_index
from .io.interop import to_hyperedge_index as to_hyperedge_index
from .io.interop import to_hypernetx as to_hypernetx
from .io.interop import to_networkx as to_networkx
from .io.interop import to_xgi as to_xgi
from .io.layout import Form as Form
from .io.reader import read_table as read_table
from .io.writer import write_table as write_table
from .learning.classify import Classification as Classification
from .learning.classify import classify as classify
from .learning.recommend import TagRecommender as TagRecommender
from .ranking.rank import rank as rank
from .ranking.weights import learn_weights as learn_weights

__version__: str
from .intervals.solve import markov as markov
from .intervals.solve import tune as tune
from .learning.estimator import HypergraphClassifier as HypergraphClassifier
