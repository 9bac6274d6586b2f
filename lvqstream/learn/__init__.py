"""The LVQ family as scikit-learn estimators, and the reject option around them."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so `thresholds` never loads scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
