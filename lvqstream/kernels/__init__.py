"""Numba kernels. Arrays in, arrays out; nothing here knows about models or files."""
