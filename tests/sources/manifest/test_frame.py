from datetime import time

import numpy as np
import pandas as pd
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio import Audio
from lvqstream.sources.manifest import Recording, Wanted, read_manifest, read_recordings
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch.opening import OpenRecording

SOUND = np.random.default_rng(0).integers(-9000, 9000, (400, 2), np.int16)
OPTIONAL = Wanted(speeds="optional")


def test_a_data_frame_reads_like_the_manifest_that_it_came_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    (tmp_path / "m.csv").write_text(
        "File,label,speed (mph),group,channel,start,km\n"
        "a.wav,0,50.125,1,2,1:30,12000\nb.wav,1,60,2,,,\n"
    )
    expected = read_manifest(type(tmp_path)("m.csv"))
    frame = pd.read_csv("m.csv")
    for same in (
        frame,
        frame.set_index("File"),
        frame.convert_dtypes(),
        frame.astype({"label": "category", "speed (mph)": "float32"}),
        frame.assign(start=pd.to_timedelta([90, None], "s")),
        frame.assign(start=[time(0, 1, 30), None]),
        frame.to_dict("list"),
        frame.to_dict("records"),
    ):
        assert read_recordings(same, Wanted()) == expected


def test_a_fault_names_the_row_by_its_index():
    frame = pd.DataFrame({"file": ["gone.wav"], "label": [None], "speed": 80}, index=[17])
    with pytest.raises(LvqstreamError, match=r"row 17: no such file.*\n.*row 17: the label is"):
        read_recordings(frame, Wanted())


@pytest.mark.parametrize(
    "samples",
    [
        SOUND,
        SOUND.T,
        SOUND / 32768,
        SOUND.astype(np.int32) << 16,
        (SOUND / 32768).tolist(),
        SOUND * 1.0,
    ],
    ids=["int16", "channels first", "floats", "int32", "list", "counts as floats"],
)
def test_an_array_reads_like_a_file(samples):
    table = pd.DataFrame({"audio": [samples], "sr": 100.0, "label": "a", "channel": 2, "start": 1})
    [row] = read_recordings(table, OPTIONAL)
    audio = Audio.of(row.sound, row.channel).segment(row.start_s, row.end_s)
    found = np.concatenate(list(audio.blocks(128)))
    scale = 1 if found.dtype == np.int16 else 32768
    np.testing.assert_array_equal(found * scale, SOUND[100:, 1])
    assert (row.title, row.extra) == ("row 0 (channel 2, 0:01 to the end)", {})


def test_a_matrix_has_a_recording_in_each_row_and_a_log_may_be_arrays():
    log = [1, 0], [20, 10]
    table = {"samples": SOUND.T, "sample_rate": 100, "label": ["a", "b"], "file": ["x", "y"]}
    first, second = read_recordings(table | {"speed (m/s)": [log, 5]}, OPTIONAL)
    assert (first.name, first.sound.n_frames, second.speed) == ("x", 400, 18)
    assert (first.speed.times_s.tolist(), first.speed.speeds.tolist()) == ([0, 1], [36, 72])
    assert first.source != second.source


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (SOUND, "Arrays go in a table"),
        ([(SOUND, "a")], "Arrays go in a table"),
        (None, "give the path of a manifest"),
        (pd.DataFrame({"file": [], "label": []}), "lists no recordings"),
        ({"audio": [SOUND], "label": "a"}, 'needs a "sample_rate" column'),
        ({"audio": [SOUND], "sr": None, "label": "a"}, "row 0: the sample rate must be"),
        ({"audio": [SOUND], "sr": 8, "label": ["a", "b"]}, '"label" has 2 rows and "audio" has 1'),
        ({"audio": [SOUND.astype(int)], "sr": 8, "label": "a"}, "row 0: .* not int64"),
        ({"audio": [np.zeros((300, 400))], "sr": 8, "label": "a"}, "limit of 256 channels"),
        ({"audio": [SOUND], "sr": 8, "label": "a", "speed": [[1, 2, 3]]}, "a pair of arrays"),
        ([Recording("a", "a", "x", 1), Recording("b", "b", "x")], "no speed is given for b"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(source, message):
    with pytest.raises(LvqstreamError, match=message):
        read_recordings(source, OPTIONAL)


def test_an_array_in_place_of_a_path_says_how_to_give_its_rate():
    with pytest.raises(LvqstreamError, match=r"Recording\.from_array"):
        Recording(SOUND, "a", "new", 80)


def log_of(times, **others):
    recording = Recording.from_array(SOUND[:, 0], 100, speed=(times, [50, 60]), **others)
    return OpenRecording.open(recording, SpeedOptions()).log


def test_speeds_in_arrays_take_durations_and_an_offset():
    assert list(log_of(pd.to_timedelta([500, 2000], "ms")).times_s) == [0.5, 2]
    assert list(log_of([1.7e9, 1.7e9 + 2], offset=-1).times_s) == [-1, 1]


@pytest.mark.parametrize(
    ("times", "others", "message"),
    [
        ([1.7e9, 1.7e9 + 2], {}, "covers none"),
        (pd.to_datetime([0, 2], unit="s"), {}, "no dates"),
        ([0, 2], {"offset": "auto"}, "only in seconds"),
    ],
)
def test_speeds_in_arrays_on_another_clock_are_refused(times, others, message):
    with pytest.raises(LvqstreamError, match=message):
        log_of(times, **others)
