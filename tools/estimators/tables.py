"""Results as Markdown, ready for docs/papers.md."""

from collections.abc import Iterable, Sequence

import numpy as np


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def percent(fractions: Iterable[float]) -> str:
    """The mean and standard deviation over seeds."""
    values = 100 * np.array(list(fractions))
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"
