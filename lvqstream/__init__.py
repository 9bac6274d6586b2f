"""Classify sounds heard at varying speed, and decline when that is cheaper than being wrong."""

__version__ = "0.1.0"
