"""Pictures, the HTML report and the wording of results.

Each `plot_` function draws on a matplotlib axis. The names in `__init__.pyi` are imported on first
use, so that the wording can be imported without matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
