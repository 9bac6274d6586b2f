"""The share of a real bearing's life that is used, with whole bearings held out."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import lvqstream
from tools import real_splits
from tools.markdown import print_table
from tools.trust import regression
from tools.trust.targets import Targets

COLUMN = "life_used"


def one_fold(split: real_splits.RealSplit) -> np.ndarray:
    train, test = (
        [replace(row, value=float(row.extra[COLUMN])) for row in rows]
        for rows in (split.train, split.test)
    )
    model = lvqstream.train(train, replace(split.settings, value=COLUMN)).model
    return regression.compared(model, train, test)


def report(targets: Targets, data: Path, seeds: Sequence[int]) -> None:
    with ProcessPoolExecutor(2) as pool:
        runs = [pool.map(one_fold, real_splits.group_folds(data, "bearing-life", s)) for s in seeds]
        tables = {
            f"Split {s}": np.concatenate(list(run)) for s, run in zip(seeds, runs, strict=True)
        }
    tables["All"] = np.concatenate(list(tables.values()))
    rows = [[name, *regression.cells(regression.figures(table))] for name, table in tables.items()]
    print_table("bearing-life per recording, in lives", ["Recordings", *regression.HEADER], rows)
    found = regression.figures(tables["All"])
    targets.at_most("error on bearing-life", found["value"], min(found["ridge"], found["constant"]))
    targets.at_least("coverage on bearing-life", found["covered"], 0.85)
    targets.at_most("coverage on bearing-life", found["covered"], 0.97)
