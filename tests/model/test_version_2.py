"""Models of format 2, and the evidence and updates of their release, open in every later one.

The folder `version2` is that release's own output, from simulated tyres. Never write it again with
later code.
"""

import csv
import json
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import lvqstream
from tests.tyres import drive_on, heard

FOLDER = Path(__file__).parent / "version2"
MODELS = pytest.mark.parametrize("name", ["depth", "classes"])


@MODELS
def test_a_model_decides_each_window_as_it_did_when_it_was_written(name):
    model = lvqstream.load(FOLDER / f"{name}.json")
    with (FOLDER / f"{name}.decisions.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for (depth_mm, seed), own in groupby(rows, lambda row: (row["depth_mm"], row["seed"])):
        stored, decisions = list(own), heard(model, drive_on(float(depth_mm), 519, int(seed)))[0]
        verdicts = np.array([*model.labels, ""])[decisions.verdict_index]
        assert list(verdicts) == [row["verdict"] for row in stored]
        for column in ("status", "nearest"):
            assert [each or "" for each in getattr(decisions, column)] == [
                r[column] for r in stored
            ]
        for column in ("value", "verdict_value"):
            expected = [float(row[column]) for row in stored]
            np.testing.assert_allclose(getattr(decisions, column), expected, atol=2e-3)


@MODELS
def test_saved_evidence_opens_whole_and_goes_on(name):
    model, path = lvqstream.load(FOLDER / f"{name}.json"), FOLDER / f"{name}.evidence.json"
    stored, evidence = json.loads(path.read_text()), lvqstream.Evidence.load(path, days=0)
    assert stored["version"] == 1
    for field in ("sums", "windows"):
        assert getattr(evidence, field).tolist() == stored["content"]["evidence"][field]
    again = drive_on(7.5, 519, 5)
    assert heard(model, again, evidence)[1].evidence_s > 1.9 * heard(model, again)[1].evidence_s
