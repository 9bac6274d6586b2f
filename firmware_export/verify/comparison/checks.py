"""What the checks of every stage are made of."""

import numpy as np

from lvqstream.arrays import Bools, Floats, Ints

Checks = dict[str, Bools]  # for each respect, which of the C's windows are right


def near(a: Floats, b: Floats | float, tolerance: Floats | float) -> Bools:
    return np.abs(a - b) <= tolerance


def pick(table: Floats, columns: Ints) -> Floats:
    """Each row's entry in `columns`, or NaN where there is no such column."""
    exists = (columns >= 0) & (columns < table.shape[1])
    return np.where(exists, table[np.arange(len(table)), columns * exists], np.nan)
