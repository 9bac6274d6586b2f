import random
import re
import shlex
import shutil
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context

import numpy as np
import pytest
import soundfile

import lvqstream
from lvqstream import LvqstreamError
from tests.cli.running import run, table
from tests.factories import RATE
from tests.recordings import whine, write_manifest

FRONT = [0, 0, 1, 1, 2, 2, 0, 0, 0]  # the class at each drive, with new tyres at the seventh
REAR = [0, 0, 0, 1, 1, 1, 2, 2, 2]


@pytest.fixture(scope="module")
def model(whines):
    return lvqstream.load(whines / "model.json")


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    """The manifest rows of one car with two wheels."""
    folder, rng, rows = tmp_path_factory.mktemp("life"), np.random.default_rng(5), []
    for drive, classes in enumerate(zip(FRONT, REAR, strict=True)):
        path = folder / f"{drive}.wav"
        soundfile.write(path, np.transpose([whine(k, 70, 2, rng) for k in classes]), RATE)
        when = {"odometer_km": 5000 * drive, "date": date(2025, 1, 20) + timedelta(30 * drive)}
        rows += [
            {"file": path, "speed": 70, "channel": number, "channel_name": name, "car": "A"} | when
            for number, name in ((1, "front"), (2, "rear"))
        ]
    return rows


def tracked(model, folder, rows, **options):
    manifest = write_manifest(folder / "drives.csv", rows)
    return lvqstream.track(model, manifest, **({"along": "odometer_km"} | options))


def points(fleet):
    return {wheel.name: list(wheel.points()) for wheel in fleet.wheels}


def test_each_wheel_is_followed_and_the_worn_one_comes_first(model, life, tmp_path):
    rear, front = tracked(model, tmp_path, life, watch="Worn").wheels
    assert (rear.name, rear.attention, front.attention) == ("A rear", "is worn", "")
    assert [each.latest.present.label for each in (rear, front)] == ["worn", "new"]
    assert front.changes[-1] == 6


def test_the_order_of_rows_and_their_letter_case_change_nothing(model, life, tmp_path):
    mixed = [life[0], life[1]] + [
        row | {"car": " a"} for row in random.Random(1).sample(life[2:], 16)
    ]
    assert points(tracked(model, tmp_path, mixed)) == points(tracked(model, tmp_path, life))


def test_runs_with_a_state_give_what_one_run_does(model, life, tmp_path):
    state = tmp_path / "state.json"
    for rows in (life[10:], life[:6], life[4:12]):  # out of order, and overlapping
        fleet = tracked(model, tmp_path, rows, state=state)
    assert points(fleet) == points(tracked(model, tmp_path, life))
    assert fleet.notes[0].startswith("4 recordings in the state already")


def test_a_renamed_copy_is_left_out_and_a_corrected_odometer_is_taken(model, life, tmp_path):
    state = tmp_path / "state.json"
    tracked(model, tmp_path, life[:6], state=state)
    copy = shutil.copy(life[0]["file"], tmp_path / "copy.wav")
    respelt = f"{life[2]['file'].parent}/./{life[2]['file'].name}"
    rows = [life[0] | {"file": copy, "odometer_km": 7}]
    rows.append(life[2] | {"file": respelt, "odometer_km": 4000})
    fleet = tracked(model, tmp_path, rows, state=state)
    assert [point.drive.position for point in points(fleet)["A front"]] == [0, 4000, 10_000]
    assert "duplicate audio" in fleet.notes[0]


def test_a_new_recording_under_an_old_name_is_a_new_drive(model, life, tmp_path):
    for row in life[:6:2]:
        today = shutil.copy(row["file"], tmp_path / "today.wav")
        fleet = tracked(model, tmp_path, [row | {"file": today}], state=tmp_path / "state.json")
    assert len(fleet.wheels[0].drives) == 3


def test_corrected_names_move_the_drives_and_a_wheel_can_be_forgotten(model, life, tmp_path):
    state, swap = tmp_path / "state.json", {"front": "rear", "rear": "front"}
    mistaken = [row | {"car": "B", "channel_name": swap[row["channel_name"]]} for row in life]
    tracked(model, tmp_path, mistaken, state=state)
    assert points(tracked(model, tmp_path, life, state=state)) == points(
        tracked(model, tmp_path, life)
    )
    [left] = tracked(model, tmp_path, life[:1], state=state, forget="a rear, 8.wav").wheels
    assert (left.name, len(left.drives)) == ("A front", 8)


def test_overlapping_segments_of_a_recording_count_once(model, life, tmp_path):
    def drives(*spans):
        rows = [life[0] | {"start": start, "end": end} for start, end in spans]
        return tracked(model, tmp_path, rows, state=tmp_path / "state.json").wheels[0].drives

    assert len(drives((0, 1), (1, 2), (1.2, 2))) == 2
    assert [(each.start_s, each.end_s) for each in drives((0.5, 2))] == [(0.5, 2)]


def test_a_column_that_may_tell_cars_apart_is_used_or_asked_about(model, life, tmp_path):
    def rows(heading):
        return [
            {"file": row["file"], "speed": 70, "channel": 1, "km": n, heading: "XY"[n % 2]}
            for n, row in enumerate(life[::2])
        ]

    assert len(tracked(model, tmp_path, rows("Vehicle No"), along="km").wheels) == 2
    assert len(tracked(model, tmp_path, rows("driver"), along="km").wheels) == 1
    assert len(tracked(model, tmp_path, rows("rig"), along="km", by="channel").wheels) == 1
    with pytest.raises(LvqstreamError, match='give --by "rig"; if not, --by ""'):
        tracked(model, tmp_path, rows("rig"), along="km")


def test_a_wheel_that_its_car_has_left_behind_needs_attention(model, life, tmp_path):
    fleet = tracked(model, tmp_path, life[:4] + life[4::2], watch="worn")
    assert (fleet.wheels[0].name, fleet.wheels[0].attention) == ("A rear", "no drive since 5000")


def test_dead_recordings_count_as_drives_that_told_nothing(model, life, tmp_path):
    rows = life[::2]
    for n in range(4):
        soundfile.write(tmp_path / f"dead{n}.wav", np.zeros((2 * RATE, 2)), RATE)
        rows.append(rows[-1] | {"file": f"dead{n}.wav", "odometer_km": 41_000 + n})
    [wheel] = tracked(model, tmp_path, rows).wheels
    assert wheel.latest.present.label is None
    assert wheel.attention.startswith("the last 4 drives told nothing (the input is dead")


def test_what_is_refused_leaves_the_state_as_it_was(model, life, tmp_path):
    state = tmp_path / "state.json"
    tracked(model, tmp_path, life[:4], state=state)
    kept, other = state.read_bytes(), model.replace(labels=("new", "half-worn", "bald"))
    miles = [{key.replace("_km", "_mi"): cell for key, cell in row.items()} for row in life]
    for message, who, rows, options in [
        ('this model gives "bald", ', other, life, {}),
        ('line 3: "odometer_km" is blank', model, [life[4], life[6] | {"odometer_km": ""}], {}),
        ('line 2: "car" is blank', model, [life[4] | {"car": ""}], {}),
        ("same unit", model, life, {"along": "date"}),
        ("same unit", model, miles, {"along": "odometer"}),
        ("the same --by", model, life, {"by": "channel"}),
        ('no "trip" column among "car"', model, life, {"along": "trip"}),
        ('no class "bald"', model, life, {"watch": "bald"}),
        ("line 4: .* puts it after", model, [*life[:4:2], life[4] | {"odometer_km": 0}], {}),
        ("the same --by", model, [row | {"wheel": "x"} for row in life[::2]], {}),
        ('no car, wheel or file "B"', model, life, {"forget": "B"}),
        ("positive", model, life, {"memory": 0}),
    ]:
        with pytest.raises(LvqstreamError, match=message):
            tracked(who, tmp_path, rows, state=state, **options)
        assert state.read_bytes() == kept
    for damaged in (kept[:-30], kept.replace(b"5000.0", b"6000.0"), b""):
        state.write_bytes(damaged)
        with pytest.raises(LvqstreamError, match="damaged"):
            tracked(model, tmp_path, life, state=state)
        assert state.read_bytes() == damaged


def test_a_state_serves_a_model_with_new_thresholds(model, life, tmp_path):
    tracked(model, tmp_path, life, state=tmp_path / "state.json")
    wary = model.replace(verdict=model.verdict.replace(thresholds=[1e30] * 3))
    fleet = tracked(wary, tmp_path, life[:1], state=tmp_path / "state.json")
    assert {point.present.label for own in points(fleet).values() for point in own} == {None}


def test_two_channels_are_never_taken_for_one_wheel(model, life, tmp_path):
    with pytest.raises(LvqstreamError, match="two channels of this file"):
        tracked(model, tmp_path, [row | {"wheel": "left"} for row in life])


def advised(model_file, folder, rows, *options):
    """The wheels that result from each --by that the refusal of these rows names."""
    command = "track", model_file, write_manifest(folder / "m.csv", rows), "--along", "odometer_km"
    refusal = run(*command, *options, status=1).stderr
    done = (run(*command, *options, *shlex.split(by)) for by in re.findall('--by ".*?"', refusal))
    return [{(row.get("cab, no"), row.get("channel")) for row in table(d.stdout)} for d in done]


def test_the_advised_by_works_and_keeps_named_wheels_apart(whines, life, tmp_path):
    rows = [
        {key: row[key] for key in ("file", "speed", "odometer_km")}
        | {"channel": 1, "channel_name": name, "cab, no": cab}
        for row, name, cab in zip(life[:8:2], ["FL", "FL", "RR", "RR"], "abab", strict=True)
    ]
    apart, together = advised(whines / "model.json", tmp_path, rows)
    assert apart == {("a", "FL"), ("b", "FL"), ("a", "RR"), ("b", "RR")}
    assert together == {(None, "FL"), (None, "RR")}


def test_a_state_names_the_by_that_it_takes(model, whines, life, tmp_path):
    state = tmp_path / "state.json"
    carless = [{key: cell for key, cell in row.items() if key != "car"} for row in life[:2]]
    tracked(model, tmp_path, carless, state=state)
    [wheels] = advised(whines / "model.json", tmp_path, life[2:4], "--state", state)
    assert wheels == {(None, "front"), (None, "rear")}

    tracked(model, tmp_path, life[:2], state=tmp_path / "cars.json")
    with pytest.raises(LvqstreamError, match=r'the state needs .* no "car" column'):
        tracked(model, tmp_path, carless, state=tmp_path / "cars.json")


def test_a_recording_or_a_folder_is_told_to_be_no_manifest(whines, life):
    for path in life[0]["file"], life[0]["file"].parent:
        refusal = run("track", whines / "model.json", path, "--along", "km", status=1).stderr
        assert "a manifest" in refusal
        assert "--speed" not in refusal


def test_processes_and_dask_give_the_same(model, life, tmp_path):
    from distributed import Client

    expected = points(tracked(model, tmp_path, life))
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        assert points(tracked(model, tmp_path, life, executor=pool)) == expected
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        assert points(tracked(model, tmp_path, life, executor=client.get_executor())) == expected


def test_the_command_writes_rows_a_picture_and_a_report(whines, life, tmp_path):
    rows = [
        {"file": row["file"], "speed": 70, "van": "=<b>$x$", "date": row["date"]} for row in life
    ]
    rows = [*rows[::2], rows[0] | {"file": whines / "model.json"}]
    manifest = write_manifest(tmp_path / "drives.csv", rows)
    given = ["track", whines / "model.json", manifest, "--along", "date", "--by", "van"]
    given += ["--channel", "all", "--channel-names", "front,rear", "--watch", "worn"]
    outputs = ["-o", "t.csv", "--plot", "t.png", "--report", "t.html"]
    done = run(*given, *outputs, cwd=tmp_path, status=1)
    assert "1 of 2 wheels needs attention. 1 recording could not be read." in done.stdout
    assert "error: " in done.stderr
    text = (tmp_path / "t.csv").read_text()
    assert text == run(*given, status=1).stdout
    assert text.startswith("file,van,date,channel,label,")
    last = table(text)[-1]
    assert [last[key] for key in ("van", "date", "channel", "label")] == [
        "'=<b>$x$",
        "2025-09-17",
        "rear",
        "worn",
    ]
    page = (tmp_path / "t.html").read_text()
    assert "<b>" not in page
    assert page.index("is worn") < page.index("front")
    assert (tmp_path / "t.png").stat().st_size > 10_000
