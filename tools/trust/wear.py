"""`track` on simulated lives of 24 drives, with a change of the front tyres."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import lvqstream
from lvqstream.simulate import write_life
from lvqstream.simulate.life import WHEELS, nearest_label, plan_life
from lvqstream.study.history.wheel import Point
from tools.markdown import print_table
from tools.trust.other_car import both_models
from tools.trust.targets import Targets

DRIVES, LIVES = 24, 8  # lives per seed
FROM_DRIVE, WITHIN_DRIVES = 9, 4


def one_seed(seed: int) -> list[Counter]:
    models = both_models(seed)
    found = [Counter() for _ in models]
    for life_seed in range(1000 * seed, 1000 * seed + LIVES):
        life = plan_life(life_seed, DRIVES)
        with tempfile.TemporaryDirectory() as scratch:
            manifest = write_life(scratch, DRIVES, seed=life_seed, threads=1)
            fleets = [lvqstream.track(model, manifest, along="odometer_km") for model in models]
        for counts, fleet in zip(found, fleets, strict=True):
            false_before = counts["false"]
            for wheel in fleet.wheels:
                points, column = list(wheel.points()), WHEELS.index(wheel.channel)
                depths_mm, tyres = life.depths_mm[:, column], life.tyre_numbers[:, column]
                counts.update(changes(points, tyres))
                counts.update(answers(points, depths_mm, fleet.outlook.model))
                first = tyres == 1
                for k, limit in enumerate(fleet.outlook.limits):
                    counts.update(forecasts(points[: first.sum()], depths_mm[first], k, limit))
            counts.update(lives=1, false_lives=int(counts["false"] > false_before))
    return found


def changes(points: list[Point], tyres: np.ndarray) -> Counter:
    noticed = [n for n, point in enumerate(points) if point.changed]
    true = np.flatnonzero(np.diff(tyres)) + 1
    timely = sum(any(first <= n < first + WITHIN_DRIVES for n in noticed) for first in true)
    return Counter(wheels=1, changes=len(true), timely=timely, false=len(noticed) - timely)


def answers(points: list[Point], depths_mm: np.ndarray, model: lvqstream.Model) -> Counter:
    """Errors are compared on the drives that have a value of their own."""
    counts = Counter()
    for point, depth_mm in list(zip(points, depths_mm, strict=True))[FROM_DRIVE - 1 :]:
        counts.update(drives=1)
        for name, answer in (("track", point.present), ("single", point.own)):
            if model.quantity is None:
                right = answer.label == nearest_label(depth_mm)
                counts[name, "right"] += right
                counts[name, "wrong"] += answer.label is not None and not right
            elif answer.value is not None:
                counts[name, "values"] += 1
                counts[name, "covered"] += answer.low <= depth_mm <= answer.high
                counts[name, "width"] += answer.high - answer.low
                counts[name, "error"] += abs(answer.value - depth_mm) * (
                    point.own.value is not None
                )
    return counts


def forecasts(points: list[Point], depths_mm: np.ndarray, k: int, limit: float) -> Counter:
    """Those that were made before a tyre did reach the limit."""
    counts, km = Counter(), [point.drive.position for point in points]
    if depths_mm.min() < limit:
        true_km = np.interp(-limit, -depths_mm, km)
        for point in (each for each in points if each.drive.position < true_km):
            counts.update(chances=1)
            if ends := point.crossings[k]:
                counts.update(forecasts=1, held=int(ends[0] <= true_km <= ends[1]))
                counts.update(late=int(true_km < ends[0]), span=ends[1] - ends[0])
                counts.update(ahead=true_km - point.drive.position)
    return counts


def report(targets: Targets, seeds: Sequence[int]) -> None:
    with ProcessPoolExecutor(2) as pool:
        runs = list(pool.map(one_seed, seeds))
    values, classes = (sum(column, Counter()) for column in zip(*runs, strict=True))

    def error(counts: Counter, name: str) -> float:
        return counts[name, "error"] / counts["single", "values"]

    rows = [
        [
            name,
            f"{values[name, 'values'] / values['drives']:.0%}",
            f"{error(values, name):.3f}",
            f"{values[name, 'covered'] / values[name, 'values']:.0%}",
            f"{values[name, 'width'] / values[name, 'values']:.2f}",
            *(f"{classes[name, key] / classes['drives']:.1%}" for key in ("right", "wrong")),
        ]
        for name in ("single", "track")
    ]
    header = ["", "Value", "Mean error", "Covered", "Width", "Right class", "Wrong"]
    print_table(f"{values['lives']} simulated lives, from drive {FROM_DRIVE}, in mm", header, rows)
    gains = [
        1 - error(each, "track") / error(each, "single") for each in (values, *(r[0] for r in runs))
    ]
    print(f"\nThe error fell by {gains[0]:.1%}; by seed", *(f"{gain:.1%}" for gain in gains[1:]))
    targets.at_least("the fall in error", gains[0], 0.1)
    for name, counts in (("Values", values), ("Classes", classes)):
        print(
            f"{name}: {counts['timely']} of {counts['changes']} changes noticed within "
            f"{WITHIN_DRIVES} drives; {counts['false']} false ones on {counts['wheels']} wheels, "
            f"in {counts['false_lives']} of {counts['lives']} cars."
        )
        targets.at_least(f"changes noticed, {name}", counts["timely"] / counts["changes"], 0.85)
        targets.at_most(f"false changes, {name}", counts["false_lives"] / counts["lives"], 0.0999)
    made = values["forecasts"]
    print(
        f"{made} forecasts after {values['chances']} drives before a crossing: "
        f"{values['held'] / made:.1%} held it, and {values['late'] / made:.1%} began after it. "
        f"They were {values['span'] / made:,.0f} km wide "
        f"and {values['ahead'] / made:,.0f} km ahead."
    )
