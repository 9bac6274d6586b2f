"""What a table's error advises gives the right result when it is followed."""

import re

import numpy as np
import pytest
import soundfile

from lvqstream.errors import LvqstreamError
from lvqstream.sources.manifest import read_manifest
from lvqstream.sources.positions import PositionColumn
from lvqstream.sources.speedlog.log import SpeedOptions, read_log


def followed(read, path, text, advice, step):
    """`step` is options, or a text to replace and its replacement, which may quote `advice`."""
    path.write_text(text.replace(" / ", "\n"))
    with pytest.raises(LvqstreamError, match=advice) as refusal:
        read()
    if isinstance(step, dict):
        return read(**step)
    new = re.search(advice, str(refusal.value)).expand(step[1])
    path.write_text(text.replace(step[0], new).replace(" / ", "\n"))
    return read()


ROWS, IN_MS = " / 0,36 / 1,45 / 2,54", " / 0,36 / 1000,45 / 2000,54"
TWO_CLOCKS = "time,elapsed,speed / 0,0,36 / 1,9,45 / 2,1,54"


@pytest.mark.parametrize(
    ("text", "advice", "step"),
    [
        ("time,speed" + IN_MS, 'heading, as in "(.+)"', ("time", r"\1")),
        ("time,speed" + IN_MS, "give --time-unit", {"time_unit": "ms"}),
        (
            "time,speed / 0.5,36 / 0.500011574,45 / 0.500023148,54",
            "fractions of a day, format them as times",
            ("0.5,36 / 0.500011574,45 / 0.500023148", "12:00:00,36 / 12:00:01,45 / 12:00:02"),
        ),
        ("0,36 / 1,45 / 2,54", "needs one, such as (.+)", ("0,36", r"\1 / 0,36")),
        ("aika,speed / 0,36 / 1,45 / 2,54.0 / 2,54", "with --time-column", {"time_column": "aika"}),
        (
            "time,Speed A,Speed B,unit / 0,10,5,m/s / 1,12.5,5,m/s / 2,15,5,m/s",
            'any of "Speed A", "Speed B"',
            {"column": "Speed A"},
        ),
        (TWO_CLOCKS, "disagree; choose one with --time-column", {"time_column": "time"}),
        (
            "my time,speed / 9,54 / 7,36 / 8,45 / 6,",
            "sorting",
            (" / 9,54 / 7,36 / 8,45 / 6,", ROWS),
        ),
        ("time,nopeus" + ROWS, "--speed-column", {"column": "nopeus", "log_unit": "km/h"}),
        ("time,speed / 0,10 / 1,12.5 / 2,15", "--log-unit", {"log_unit": "m/s"}),
        ("km/h or mph / time,speed" + ROWS, 'heading, as in "(.+)"', ("speed", r"\1")),
        ("time,speed / 0,36,0 / 1,45 / 2,54", "put quotes round", ("36,0", '"36,0"')),
        ("time,speed / 0,36 / 0.5,x / 1,45 / 2,54", "remove the row", (" / 0.5,x", "")),
        ("time,speed,car / 0,9,b / 0,36,a / 1,45,a / 2,54,a", "own log", (" / 0,9,b", "")),
        ("time_ms;speed / 0;36 / 1.000;45 / 2000;54", r"write (\d+) or", ("1.000", r"\1")),
        ("time;speed / 0;36 / 1.000;45 / 2;54", r"write \d+ or ([\d.]+)", ("1.000", r"\1")),
    ],
)
def test_a_speed_logs_advice(tmp_path, text, advice, step):
    path = tmp_path / "log.csv"
    log = followed(lambda **given: read_log(path, SpeedOptions(**given)), path, text, advice, step)
    np.testing.assert_allclose([log.times_s - log.first_s, log.speeds], [[0, 1, 2], [36, 45, 54]])


@pytest.mark.parametrize(
    ("text", "first", "advice", "step"),
    [
        ("row,speed", {"time_column": "row"}, "give --time-unit s", {"time_unit": "s"}),
        ("time,speed (klicks)", {"column": "speed"}, '--log-unit "km/h"', {"log_unit": "km/h"}),
    ],
)
def test_the_advice_after_a_first_option(tmp_path, text, first, advice, step):
    path = tmp_path / "log.csv"

    def read(**given):
        return read_log(path, SpeedOptions(**first, **given))

    assert list(followed(read, path, text + ROWS, advice, step).speeds) == [36, 45, 54]


@pytest.mark.parametrize(
    ("headings", "cells", "advice", "step", "expected"),
    [
        ("mph", "50", 'head it "(.+?)"', ("mph", r"\1"), {"speed": 80.4672}),
        ("velocity (m/s)", "10", 'head it "(.+?)"', ("velocity (m/s)", r"\1"), {"speed": 36}),
        ("offset_ms", "2", 'head the column "(.+?)"', ("offset_ms", r"\1"), {"offset": 2}),
        ("offset;offset_unit", "2;ms", "neither seconds", ("2;ms", "2;s"), {"offset": 2}),
        ("note", "\a\a", "without control codes", ("\a\a", "x"), {"extra": {"note": "x"}}),
        ("start_sample", "2", 'seconds, under "(.+)"', ("start_sample", r"\1"), {"start_s": 2}),
        ("start (m:ss)", "1.30", 'as in "(.+?)"', ("1.30", r"\1"), {"start_s": 90}),
        ("start (m:ss)", "1.30", '" or (.+?),', ("1.30", r"\1"), {"start_s": 90}),
        ("start", "9:15", 'as to "(.+?)"', ("start", r"\1"), {"start_s": None}),
        ("start", "9:15", 'head it "(.+?)"', ("start", r"\1"), {"start_s": 555}),
        ("start", "0:10:00", 'column "(.+?)"', ("start", r"\1"), {"start_s": 600}),
        ("start", "0:10:00", 'first, or "(.+?)"', ("start", r"\1"), {"start_s": 10}),
        ("start", "0,01562501", 'column "(.+?)"', ("start", r"\1"), {"start_s": 0.01562501}),
        ("from;to", "2;8", 'them "(.+?)" and "(.+?)"', ("from;to", r"\1;\2"), {"end_s": 8}),
        ("start;end", "2;0", "leave the end blank", ("2;0", "2;"), {"start_s": 2, "end_s": None}),
        ("segment", "2", r"as in (\S+),", (";2", r";\1"), {"start_s": 30, "end_s": 255}),
        ("segment", "2", "rename the column", ("segment", "lap"), {"extra": {"lap": "2"}}),
    ],
)
def test_a_manifests_advice(tmp_path, headings, cells, advice, step, expected):
    soundfile.write(tmp_path / "a.wav", np.zeros(18_000), 10)
    path, text = tmp_path / "m.csv", f"file;label;{headings} / a.wav;x;{cells}"
    [row] = followed(lambda: read_manifest(path, speeds="optional"), path, text, advice, step)
    assert {name: getattr(row, name) for name in expected} == expected


def test_a_column_in_rpm_is_given_its_heading_and_the_models_unit(tmp_path):
    (tmp_path / "a.wav").touch()
    (path := tmp_path / "m.csv").write_text("file,label,rpm\na.wav,x,900")
    with pytest.raises(LvqstreamError) as refusal:
        read_manifest(path, speeds="optional")
    heading, unit = re.search(
        r'it "(.+?)" and give --speed-unit (\w+)', str(refusal.value)
    ).groups()
    path.write_text(f"file,label,{heading}\na.wav,x,900")
    assert read_manifest(path, unit=unit)[0].speed == 900


@pytest.mark.parametrize(
    ("heading", "cell", "advice", "position"),
    [
        ("odometer_km", "45.500", r"write (\d+)", 45_500),
        ("odometer_km", "45.500", r"write \d+ or (.+)", 45.5),
        ("date", "04/03/2025", "as in (.+)", 20_171),
    ],
)
def test_a_positions_advice(heading, cell, advice, position):
    with pytest.raises(LvqstreamError) as refusal:
        PositionColumn(heading, [cell]).read(cell)
    mended = re.search(advice, str(refusal.value))[1]
    assert PositionColumn(heading, [mended]).read(mended) == position
