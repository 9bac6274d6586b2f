"""Classify sounds heard at varying speed, and decline when that is cheaper than being wrong."""

import lazy_loader

__version__ = "0.1.0"

# The names in __init__.pyi are imported on first use, so inference never loads scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
