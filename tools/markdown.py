"""Results in the form that the manual holds them."""

from collections.abc import Iterable, Sequence

import numpy as np


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def percent(fractions: Iterable[float]) -> str:
    """The mean and standard deviation over seeds."""
    values = 100 * np.array(list(fractions))
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"
