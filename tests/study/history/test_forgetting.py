"""`--forget` takes out one thing for each name, or nothing."""

import re

import pytest

from lvqstream import LvqstreamError
from tests.cli.running import run, table

# The name, and the drives as (car, wheel, file, km). The name means each of them in another way.
AMBIGUOUS = {
    "a car and a file": ("12", [("12", "FL", "a.wav", 1), ("7", "FL", "12", 1)]),
    "a car and a wheel": ("121", [("121", "FL", "a.wav", 1), ("12", "1", "b.wav", 1)]),
    "two wheels": ("121", [("1", "21", "a.wav", 1), ("12", "1", "b.wav", 1)]),
    "two folders": ("a.wav", [("7", "FL", "may, 3/a.wav", 1), ("7", "FL", "june/a.wav", 2)]),
    "a folder and none": ("a.wav", [("7", "FL", "a.wav", 1), ("7", "FL", "june/a.wav", 2)]),
    "a name used again": ("a.wav", [("7", "FL", "a.wav", 1), ("7", "FL", "a.wav", 2)]),
    "a name of two cars": ("a.wav", [("7", "FL", "a.wav", 1), ("8", "FL", "a.wav", 1)]),
}


@pytest.mark.parametrize(("name", "drives"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_an_ambiguous_name_is_refused_with_a_name_that_works_for_each(garage, name, drives):
    for car, wheel, file, km in drives:
        row = garage.drive(km, 7, file=f"{file}.wav", car=car, wheel=wheel)
        (garage.folder / row["file"]).replace(garage.folder / file)
        garage.track([row | {"file": file}])
    kept, other = garage.state.read_bytes(), [garage.drive(1, 7, car="other", wheel="FL")]
    command = *garage.arguments(other), "--state", garage.state, "--forget"
    message = run(*command, name, status=1).stderr
    assert garage.state.read_bytes() == kept

    left = []
    for choice in re.findall(r'"([^"]+)" \(1 recording\)', message):
        garage.state.write_bytes(kept)
        rows = table(run(*command, choice).stdout)
        [row] = (row for row in rows if row["car"] != "other")
        left.append((row["car"], row["wheel"], row["file"], int(row["odometer_km"])))
    assert sorted(left) == sorted(drives)


def test_a_files_segments_are_one_thing_to_forget(garage):
    row = garage.drive(1, 7)
    garage.track(
        [row | {"start": 0, "end": 0.7}, row | {"start": 0.7, "end": 1.5, "odometer_km": 2}]
    )
    assert len(garage.wheel([garage.drive(3, 7)], forget=row["file"]).drives) == 1


def test_a_name_that_means_the_same_drives_in_two_ways_is_taken(garage):
    rows = [garage.drive(1, 7, wheel=wheel) for wheel in ("FL", "FR")]
    garage.track(rows, by="wheel")
    assert garage.wheel(rows[1:], by="wheel", forget="FL").name == "FR"


def test_one_unknown_name_takes_nothing_out(garage):
    garage.track(rows := garage.drives([(1, 7), (2, 7)]))
    with pytest.raises(LvqstreamError, match='no car, wheel or file "bus"'):
        garage.track(rows[:1], forget="d2.wav,bus")
    assert len(garage.wheel(rows[:1]).drives) == 2
