"""Learning on hypergraphs. The public names are listed in `__init__.pyi` and load on first use."""

__version__ = "0.2.0"

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
