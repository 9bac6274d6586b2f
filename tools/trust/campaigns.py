"""How the error and the interval of simulated tread depth follow the size of the campaign."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import lvqstream
from lvqstream.simulate import write_fleet
from tools.markdown import print_table
from tools.trust import depth
from tools.trust.targets import Targets

WIDEST_MM = {12: 3.6, 24: 2.8, 48: 2.2}  # by the number of training sets
DRIVES, TEST_SETS = 2, 60


def figures(model: lvqstream.Model, test: list[lvqstream.Recording]) -> list[float]:
    """The share with a value, the mean error, the coverage, and the width before it is opened."""
    results = lvqstream.classify_files(model, test)
    rows = [(r.recording.value, r.verdict.value, r.verdict.low, r.verdict.high) for r in results]
    table = np.array(rows, float)
    truth, value, low, high = table[np.isfinite(table[:, 1])].T
    covered, widths = (low <= truth) & (truth <= high), 2 * model.quantity.half_widths(value)
    return [len(value) / len(test), np.abs(value - truth).mean(), covered.mean(), widths.mean()]


def one_seed(seed: int) -> list[list[float]]:
    """A smaller campaign is the start of the larger one."""
    sizes = {"train_sets": max(WIDEST_MM), "test_sets": TEST_SETS, "drives": DRIVES}
    with tempfile.TemporaryDirectory() as scratch:
        manifests = write_fleet(scratch, seed=seed, depths=depth.DEPTHS_MM, threads=1, **sizes)
        train, test = (lvqstream.read_manifest(each, value="depth_mm") for each in manifests)
        settings = lvqstream.Settings(value="depth_mm")
        models = [lvqstream.train(train[: DRIVES * sets], settings).model for sets in WIDEST_MM]
        return [figures(model, test) for model in models]


def report(targets: Targets, seeds: Sequence[int]) -> None:
    with ProcessPoolExecutor(2) as pool:
        runs = np.array(list(pool.map(one_seed, seeds)))
    rows = []
    for (sets, widest_mm), found in zip(WIDEST_MM.items(), runs.swapaxes(0, 1), strict=True):
        share, error, covered, width = found.mean(axis=0)
        cells = share, error, covered, found[:, 2].min(), width
        rows.append([sets, *map(format, cells, (".0%", ".2f", ".0%", ".0%", ".2f"))])
        targets.at_most(f"interval with {sets} sets", width, widest_mm)
        targets.at_least(f"coverage with {sets} sets", covered, 0.87)
        targets.at_most(f"coverage with {sets} sets", covered, 0.95)
    header = ["Sets", "With a value", "Mean error", "Covered", "Least covered", "Interval"]
    print_table(f"Simulated tread depth in mm, over {len(seeds)} campaigns", header, rows)
