from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest

import lvqstream
from lvqstream.parallel import ordered_map
from lvqstream.sources.manifest import read_manifest


@contextmanager
def dask():
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=2, **loopback) as cluster, Client(cluster) as client:
        yield client.get_executor()


@pytest.mark.parametrize(
    "start",
    [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(2, get_context("spawn")), dask],
    ids=["threads", "processes", "dask"],
)
def test_any_executor_gives_the_same_results_in_the_same_order(whines, start):
    model, rows = lvqstream.load(whines / "model.json"), read_manifest(whines / "test.csv")
    rows.insert(3, replace(rows[0], path=whines / "absent.wav"))
    expected = list(lvqstream.classify_files(model, rows))
    with start() as executor:
        results = list(lvqstream.classify_files(model, rows, executor=executor))
    assert [result.recording for result in results] == rows
    assert [index for index, result in enumerate(results) if result.error] == [3]
    for result, alone in zip(results, expected, strict=True):
        assert result.verdict == alone.verdict
        np.testing.assert_array_equal(result.decisions.distances, alone.decisions.distances)


def test_work_runs_only_so_far_ahead_of_its_reader():
    started = []
    with ThreadPoolExecutor(2) as pool:
        results = ordered_map(started.append, range(1000), pool, ahead=5)
        next(results)
    assert len(started) == 6
