"""Holding the C's answers against Python's."""
