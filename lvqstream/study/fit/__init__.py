"""Fitting and choosing prototypes, and calibrating when they answer."""
