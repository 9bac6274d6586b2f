"""Slips of a user, and faults of a car, that could let a worn simulated tyre pass."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import lvqstream
from lvqstream.simulate import SimulatedDrive, make_tyres, microphone_colour
from lvqstream.simulate.drive import simulate_wheels
from tools.markdown import print_table
from tools.trust import changes, depth, other_car
from tools.trust.targets import Targets

NEIGHBOUR_DB, WORN_MM, NEW_MM, CARS, ADAPTED_SETS = (24, 18, 12, 6), 2.0, 8.0, 30, 10
UNCHANGED, LOWER, LEAKED = "Unchanged", "12 dB less gain", "Only a neighbour's sound, at −24 dB"
GUESSED = "A constant speed, 10% under the mean"
# The true depth, whether the road is wet, and the size of the car's filter. All are listed as new.
ADAPTED = {
    "New tyres on the car of training": (NEW_MM, False, 0),
    "New tyres on another car": (NEW_MM, False, 3),
    "3 mm listed as 8 on the car of training": (3.0, False, 0),
    "A wet road on the car of training": (NEW_MM, True, 0),
    "A wet road on another car": (NEW_MM, True, 3),
}


def _altered(drive: SimulatedDrive) -> Iterator[tuple[str, SimulatedDrive]]:
    yield UNCHANGED, drive
    yield LOWER, replace(drive, samples=drive.samples / 4)
    yield LEAKED, replace(drive, samples=drive.samples / 16)
    for name, share in ((GUESSED, 0.9), ("A constant speed at the mean", 1.0)):
        yield name, replace(drive, speed_kmh=0 * drive.speed_kmh + share * drive.speed_kmh.mean())


def _single_drives(model: lvqstream.Model, seed: int) -> dict[str, Counter]:
    found = defaultdict(Counter)
    for outing in depth.outings(seed, depth.DEPTHS_MM):
        for name, drive in _altered(outing.drive):
            verdict = changes.hear(model, drive)[1].verdict
            given = verdict.value is not None
            missed = given and not verdict.low <= outing.tyres.depth_mm <= verdict.high
            found[name].update(drives=1, values=int(given), missed=int(missed))
    return found


def _neighbours(model: lvqstream.Model, seed: int) -> dict[int, Counter]:
    found = defaultdict(Counter)
    for car in range(CARS):
        rng = np.random.default_rng([seed, 30, car])
        tyres = [make_tyres(each, rng) for each in (WORN_MM, NEW_MM)]
        own, other = simulate_wheels(tyres, rng, seconds=changes.SECONDS)
        if (alone := changes.hear(model, own)[1].verdict.value) is None:
            continue
        for db in NEIGHBOUR_DB:
            # The delay stands for the way between the wheels.
            mixed = own.samples + np.roll(other.samples, 200) / 10 ** (db / 20)
            value = changes.hear(model, replace(own, samples=mixed))[1].verdict.value
            found[db].update(drives=1)
            if value is not None:
                found[db].update(values=1, shift=value - alone)
    return found


def _adapting(model: lvqstream.Model, seed: int, scratch: Path) -> dict[str, Counter]:
    found = defaultdict(Counter)
    for number in range(ADAPTED_SETS):
        for name, (depth_mm, wet, filter_db) in ADAPTED.items():
            tyres = make_tyres(depth_mm, np.random.default_rng([seed, 31, number]))
            colour_db = microphone_colour(100 * seed + number, filter_db)
            [row] = other_car.recorded(scratch, tyres, [seed, 32, number], 1, 120, colour_db, wet)
            found[name].update(tries=1)
            try:
                lvqstream.adapt(model, [replace(row, value=NEW_MM)])
            except lvqstream.LvqstreamError:
                found[name].update(refused=1)
    return found


def one_seed(seed: int) -> list[dict]:
    with tempfile.TemporaryDirectory() as scratch:
        model = depth.trained(scratch, seed, 0)[0]
        adapting = _adapting(model, seed, Path(scratch))
    return [_single_drives(model, seed), _neighbours(model, seed), adapting]


def _pooled(runs: Sequence[dict]) -> dict:
    found = defaultdict(Counter)
    for run in runs:
        for name, counts in run.items():
            found[name].update(counts)
    return found


def report(targets: Targets, seeds: Sequence[int]) -> None:
    with ProcessPoolExecutor(2) as pool:
        drives, neighbours, adapting = map(_pooled, zip(*pool.map(one_seed, seeds), strict=True))
    rows = [[name, n["drives"], n["values"], n["missed"]] for name, n in drives.items()]
    print_table("Simulated mishaps", ["Mishap", "Drives", "With a value", "Interval missed"], rows)
    lost = drives[UNCHANGED]["values"] - drives[LOWER]["values"]
    targets.at_most("values lost to a lower gain", lost, 0)
    for name in (LEAKED, GUESSED):
        targets.at_most(name, drives[name]["values"] / drives[name]["drives"], 0.05)

    rows = [
        [f"−{db} dB", f"{n['values'] / n['drives']:.0%}", f"{n['shift'] / n['values']:+.2f}"]
        for db, n in neighbours.items()
    ]
    title = f"A simulated tyre of {WORN_MM:g} mm that also hears one of {NEW_MM:g}"
    print_table(title, ["Neighbour at", "Keep their value", "Mean shift, mm"], rows)
    rows = [[name, f"{n['refused']} of {n['tries']}"] for name, n in adapting.items()]
    print_table("Adapting on one simulated drive of two minutes", ["Audio", "Refused"], rows)
