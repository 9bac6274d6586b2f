"""Runs that share a state keep each other's drives."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from threading import Barrier

import pytest

import lvqstream
from lvqstream import LvqstreamError
from tests.study.history.garage import BALD, GOOD, day

SPAWN, PATIENCE_S = get_context("spawn"), 120


def track_in_step(model, manifest, state, barrier):
    """All runs end their audio together, which they could not if it were read under the lock."""

    def progress(stage, done, total):
        if done == total:
            barrier.wait(PATIENCE_S)

    lvqstream.track(lvqstream.load(model), manifest, along="km", state=state, progress=progress)


def track_on_a_slow_disk(*arguments):
    os.fsync = lambda _: time.sleep(0.15)
    track_in_step(*arguments)


def track_and_hang_while_saving(model, manifest, state, saving):
    os.fsync = lambda _: (saving.set(), time.sleep(PATIENCE_S))
    lvqstream.track(lvqstream.load(model), manifest, along="km", state=state)


def runs(garage, count):
    """The model's file and a manifest, each of another car."""
    garage.model.save(model := garage.folder / "model.json")
    rows = [
        {"file": garage.drive(1, 7)["file"], "speed": 70, "car": n, "km": 1} for n in range(count)
    ]
    return [(model, garage.manifest([row], f"{row['car']}.csv")) for row in rows]


def cars_after(garage, run):
    return len(lvqstream.track(garage.model, run[1], along="km", state=garage.state).wheels)


def test_processes_that_finish_together_lose_no_drives_under_any_name_of_the_state(garage):
    *together, last = runs(garage, 4)
    (link := garage.folder / "link.json").symlink_to(garage.state)
    barrier = SPAWN.Barrier(3)
    processes = [
        SPAWN.Process(target=track_on_a_slow_disk, args=(*run, state, barrier))
        for run, state in zip(together, [garage.state, garage.state, link], strict=True)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 3
    assert cars_after(garage, last) == 4


def test_threads_that_finish_together_lose_no_drives(garage, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: time.sleep(0.05))
    (*together, last), barrier = runs(garage, 4), Barrier(3)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda run: track_in_step(*run, garage.state, barrier), together))
    assert cars_after(garage, last) == 4


def test_a_run_that_is_killed_while_saving_holds_up_no_other(garage):
    first, killed, last = runs(garage, 3)
    cars_after(garage, first)
    saving = SPAWN.Event()
    process = SPAWN.Process(
        target=track_and_hang_while_saving, args=(*killed, garage.state, saving)
    )
    process.start()
    try:
        assert saving.wait(PATIENCE_S)
    finally:
        process.kill()
        process.join()
    assert cars_after(garage, last) == 2


def test_odometers_are_checked_against_drives_that_another_run_added_meanwhile(garage):
    good = garage.manifest(garage.drives(GOOD, dated=True), "other.csv")

    def other_run(stage, done, total):
        if done == total:
            lvqstream.track(garage.model, good, along="odometer_km", state=garage.state)

    with pytest.raises(LvqstreamError, match="puts it after the stored drive"):
        garage.track([garage.drive(68_100, BALD, date=day(8))], progress=other_run)


def test_a_lock_that_cannot_be_taken_is_explained(garage):
    (lock := garage.folder / ".fleet.json.lock").mkdir()
    with pytest.raises(LvqstreamError, match=r"cannot lock it through .*\.fleet\.json\.lock"):
        garage.track(rows := garage.drives(GOOD[:1]))
    lock.rmdir()
    assert garage.wheel(rows)
