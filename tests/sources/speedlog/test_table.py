import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.log import SpeedOptions, read_log


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Read a log whose lines are written with ` / ` between them."""
    path = tmp_path_factory.mktemp("log") / "log.csv"

    def read(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.replace(" / ", "\n").encode())
        return read_log(path, SpeedOptions(**options))

    return read


def assert_is_the_drive(log):
    """36, 45 and 54 km/h, a second apart."""
    np.testing.assert_allclose(log.times_s - log.first_s, [0, 1, 2], atol=1e-3)
    np.testing.assert_allclose(log.speeds, [36, 45, 54], atol=1e-3)


LAYOUTS = {
    "plain": "time_s,speed_kmh / 0,36 / 1,45 / 2,54",
    "unit in heading": '"Time (s)","Velocity (m/s)" / 0E0,1E1 / .5,NaN / 1E0,1.25E1 / 2E0,1.5E1',
    "camel case": "timestamp,speedMps / 0,10 / 1,12.5 / 2,15",
    "unit in cells": "time,speed / 0,10 m/s / 1,12.5 m/s / 2,15 m/s",
    "units row": "t,EngineSpeed,VehicleSpeed / s,rpm,m/s / 0,9,10 / 1,9,12.5 / 2,9,15",
    "units column": "time,speed,unit / 0,10,m/s / 1,12.5,m/s / 2,15,m/s",
    "three decimals": "TIME\tSpeed (mph) / 0\t22,369 / 1\t27,962 / 2\t33,554",
    "titles": "Speed over time;; / ;; / Zeit;Geschwindigkeit [km/h]; / 0,0;36,0 / 1;45 / 2;54,0",
    "spaces": "time  speed / 0  36 / 1  45 / 2  54",
    "full-width": "time,speed / 0,３６．０ / 1,45 / 2,54",
    "unsorted and repeated": "time,speed / 2,54 / 0,36 / 1,44 / 1,45",
    "cut off": "time,speed / 0,36 / 1,45 / 2,54 / 3\0\0\0",
    "car over GPS": "time,GPS Speed (m/s),Speed (OBD)(km/h) / 0,-,36 / 1,9,45 / "
    "time,GPS Speed (m/s),Speed (OBD)(km/h) / 2,9,54",
    "no adapter": "time,Speed (OBD)(km/h),GPS Speed (m/s),Speed (GPS)(km/h) / "
    "0,0,10,36 / 1,0,12.5,45 / 2,-,15,54",
    "other speeds": "time,Speed limit (km/h),Wind speed,Lag (ms),Speed / "
    "0,5,5,5,36 / 1,5,5,5,45 / 2,5,5,5,54",
    "GPSLogger": "time,lat,lon,accuracy,bearing,speed / "
    "0,0,0,3,9,10 / 0.5,0,0,20,, / 1,0,0,3,9,12.5 / 2,0,0,3,9,15",
    "Sensor Logger": "seconds_elapsed,speedAccuracy,speed,latitude,longitude / "
    "0,1,10,0,0 / 0.5,-1,-1,0,0 / 1,1,12.5,0,0 / 2,1,15,0,0",
    "row per reading": "SECONDS;PID;VALUE;UNITS; / 70;Скорость автомобиля;36;km/h; / "
    "70.3;Обороты;900;rpm; / 71;Скорость автомобиля;45;km/h; / 71.5;Статус;ok;; / "
    "72;Скорость автомобиля;54;km/h;",
    "RaceChrono": "Format,3 /  / timestamp,lap_number,elapsed_time,speed,speed,speed / "
    "unix time,,s,m/s,m/s,m/s / ,,,100: gps,calc,300: canbus / 1779433225,,0,9,8,10 / "
    "1779433225.5,,0.5,11,11, / 1779433226,,1,12,13,12.5 / 1779433227,1,2,14,16,15",
    "a trip's average": "SECONDS;PID;VALUE;UNITS / 70;Velocidade média;40;km/h / "
    "70;Velocidade (GPS);36;km/h / 71;Velocidade (GPS);45;km/h / 72;Velocidade (GPS);54;km/h",
    "a mark for the average": "time,Vehicle speed Ø (km/h),GPS speed (km/h) / 0,40,36 / 1,40,45 / "
    "2,41,54",
    "a countdown": "Date,time_to_full,speed / 2026-03-04 10:00:00,9.5,36 / "
    "2026-03-04 10:00:01,4.5,45 / 2026-03-04 10:00:02,0.5,54",
    "a timer that stands": "time_limit,lap time,speed / 5,0,36 / 5,1,45 / 5,2,54",
    "newest first": "logged_time,speed / 2026-03-04 10:00:02,54 / 2026-03-04 10:00:01,45 / "
    "2026-03-04 10:00:00,36",
    "a column for each unit": "time,time_unit,speed,speed_uom,Unit / 0,ms,10,m/s,Truck 7 / "
    "1000,ms,12.5,m/s,Truck 7 / 2000,ms,15,m/s,Truck 7",
    "unit in the title": "Run at 50 km/h, times in s, all speeds in m/s. / time,speed / "
    "0,10 / 1,12.5 / 2,15",
    "unit in a remark": "time,speed / # speed: m/s / 0,10 / 1,12.5 / 2,15",
    "a time's unit in cells": "time,speed / 0 ms,36 / 1000 ms,45 / 2000 ms,54",
    "a time's unit in the title": "Time unit,ms / time,speed / 0,36 / 1000,45 / 2000,54",
    "a period in the title": "Sample time (ms),1000 / time,speed / 0,36 / 1,45 / 2,54",
    "units without a heading": "time,speed, / 0,10,m/s / 1,12.5,m/s / 2,15,m/s",
    "units of each reading": "time,time_unit,signal,value,uom / 0,ms,Speed,10,m/s / "
    "1000,ms,Speed,12.5,m/s / 2000,ms,Speed,15,m/s",
    "another column's units": "time,speed_kmh,engine,unit / 0,36,9,rpm / 1,45,9,rpm / 2,54,9,rpm",
    "one vehicle": "time,speed,car_id,Vin / 0,36,7,12.1 / 1,45,7,12.3 / 2,54,7,12.2",
    "the plain speed": "time,velocity kmh,Lat._Vel.,Lng._Vel. / 0,36,1,35 / 1,45,1,44 / 2,54,1,53",
    "a speed named after time": "time,Real time speed (km/h) / 0,36 / 1,45 / 2,54",
    "finer clock": "GPS Time,Device Time,speed / 06:58:07,07:00:25.5,36 / "
    "06:58:07,07:00:26.5,45 / 06:58:09,07:00:27.5,54",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_drive(read, layout):
    assert_is_the_drive(read(LAYOUTS[layout]))


@pytest.mark.parametrize(
    ("heading", "cells", "clock"),
    [
        ("time_ms", "0|1000|2000", False),
        ("time", "00:00:00|00:00:01|00:00:02", False),
        ("time", "59:59.0|00:00.0|00:01.0", True),
        ("time", "1779433225|1779433226|1779433227", True),
        ("time", "1779433225000|1779433226000|1779433227000", True),
        ("time", "1779433225000000000|1779433226000000000|1779433227000000000", True),
        ("time", "46164.5|46164.500011574|46164.500023148", True),
        ("seconds", "86399|0|1", True),
        ("time", "101559.5|101600.5|101601.5", True),
        ("UTC", "095959|100000|100001", True),
        ("time", "235959|000000|000001", True),
        ("time", "20260304101559|20260304101600|20260304101601", True),
        ("time", "260304235959|260305000000|260305000001", True),
        ("time (hhmmss)", "000001|000002|000003", True),
        ("UTC hhmmss.s", "000001|000002|000003", True),
        ("time", "59|60|61", False),
        ("time", "23:59:59|00:00:00|00:00:01", True),
        ("time", "12:59:59 PM|1:00:00 PM|1:00:01 PM", True),
        ("time", "2026-10-25T02:59:59+02:00|2026-10-25T02:00:00+01:00|2026-10-25T01:00:01Z", True),
        ("Zeit", "01.02.2026 23:59:59|02.02.2026 00:00:00|02.02.2026 00:00:01", True),
        ("time", "1/2/2026 11:59:59 PM|1/3/2026 12:00:00 AM|1/3/2026 12:00:01 AM", True),
        ("time", "22-mai-2026 23:59:59,5|23-mai-2026 00:00:00,5|23-mai-2026 00:00:01,5", True),
        (
            "GPS Time",
            "Sun Oct 25 01:59:59 GMT+01:00 2026|Sun Oct 25 01:00:00 GMT+00:00 2026|"
            "Sun Oct 25 01:00:01 GMT+00:00 2026",
            True,
        ),
    ],
)
def test_every_form_of_time_gives_the_same_drive(read, heading, cells, clock):
    rows = [f"{cell};{speed}" for cell, speed in zip(cells.split("|"), (36, 45, 54), strict=True)]
    log = read(" / ".join([f"{heading};speed", *rows]))
    assert_is_the_drive(log)
    assert log.wall_clock == clock


def test_a_slow_log_in_a_spreadsheets_day_numbers(read):
    log = read("time,speed_kmh" + "".join(f" / {46164.5 + t / 86400},50" for t in (0, 20, 40)))
    np.testing.assert_allclose(log.times_s - log.first_s, [0, 20, 40], atol=1e-3)


def test_rows_that_share_a_whole_second_are_spread_over_it(read):
    log = read("time,speed_kmh / 07:00:00,1 / 07:00:00,2 / 07:00:01,3 / 07:00:01,4")
    assert list(log.times_s - log.first_s) == [0, 0.5, 1, 1.5]


def test_a_bare_speed_is_in_the_models_unit_and_says_so(read):
    log = read("time,speed / 0,900 / 1,950", unit="rpm")
    assert list(log.speeds) == [900, 950]
    assert "in the model's, rpm" in log.notes[0]


@pytest.mark.parametrize("unit", ["m/s", "rpm", "%", "mm/s", "throttle", "steps per turn", "V"])
def test_our_own_heading_states_any_unit(read, unit):
    log = read(f"time_s,speed_{unit} / 0,1.125 / 1, / 2,2", unit=unit)
    np.testing.assert_array_equal(log.speeds, [1.125, np.nan, 2])
    assert log.notes == []


def test_a_model_in_rpm_takes_the_column_in_rpm(read):
    assert list(read(LAYOUTS["units row"], unit="rpm").speeds) == [9, 9, 9]


def test_options_choose_the_columns_and_the_unit(read):
    text = "a,b,c / 7,10,0 / 7,12.5,1 / 7,15,2.0001"
    assert_is_the_drive(read(text, column="B", time_column="c", log_unit="m/s"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,Speed A,Speed B / 0,10,20", '"Speed A", "Speed B".*--speed-column.*--log-unit'),
        ("time,EngineSpeed,Force (kN) / 0,900,1", '"EngineSpeed".*--speed-column'),
        ("time,Speed (cm/s) / 0,900", "cannot tell which column is a speed in km/h"),
        ("0,36 / 1,45", "--time-column"),
        ("time,speed / 0,36,5 / 1,45,5", "line 2: has 3 cells"),
        ("time,speed / 0,36 / 1,fast / 2,54", 'line 3: "fast"'),
        ("time,speed / 0,36 km/h / 1,45 mph / 2,54 km/h", 'line 3: "45 mph"'),
        ("time,speed,unit / 0,36,km/h / 1,45,mph", "changes between"),
        ("time,speed / 0,36 / 100,45 / 200,54", "--time-unit.*time_ms"),
        ("time,speed / 53000000000000,36 / 53001000000000,45", "--time-unit"),
        ("time,speed / 2000000000000,36 / 2001000000000,45", "--time-unit"),
        ("time (hhmmss),speed / 101575,36 / 101576,45", "no time as HHMMSS"),
        ("time,speed / 0,10 / 1,12.5 / 2,15", "usual in m/s.*--log-unit"),
        ("time,speed,speed / 0,50,70", '"#2 speed", "#3 speed"'),
        (
            "time,Speed keski (km/h),GPS speed (km/h) / 0,40,50 / 1,40,60 / 2,41,70",
            r'any of "Speed keski \(km/h\)", "GPS speed',
        ),
        ("time,speed / 22.05.2026 07:00,36 / 22.05.2026 07:00,45", "has no seconds"),
        ("time,speed" + " / 1.77943E+12,36" * 3, "rounded"),
        ("time,speed / 0, / 1,", "no valid speed"),
        ("time,speed", "no readings"),
        ("time_left,speed / 9,36 / 5,45 / 1,54", 'line 3: "5" under "time_left" runs backward'),
        ("time_to_full,speed / 0.3,36 / 0.2,45 / 0.1,54", "runs backward"),
        ("time,speed_kmh,speed_unit / 0,36,mph", 'changes between "km/h", "mph"'),
        ("in mph or km/h / time,speed / 0,50", 'title names "km/h", "mph"'),
        ("time,speed,Plate / 0,50,A / 1,50,A / 2,52,B / 3,52,B", '"a", "b" under "Plate"'),
        ("time,speed,Fahrzeug-Nr / 0,50,1 / 1,52,2 / 2,50,1 / 3,52,2", 'under "Fahrzeug-Nr"'),
        *(
            (
                "time,speed,x"
                + "".join(f" / {t // step},{50 + t % 3 * 9},{t % 3}" for t in range(60)),
                "several vehicles or sensors took turns",
            )
            for step in (1, 3)
        ),
        ("time,speed" + "".join(f" / {t % 10},{t * 3}" for t in range(20)), "more than one drive"),
    ],
)
def test_doubt_is_a_message_that_names_the_cause(read, text, message):
    with pytest.raises(LvqstreamError, match=message):
        read(text)


def test_a_finer_timer_that_pauses_does_not_replace_the_clock(read):
    moving_s = np.cumsum([0.5 * (not 20 <= row < 40) for row in range(60)])
    rows = (f" / 07:00:{row // 2:02},{moving_s[row]},50" for row in range(60))
    log = read("time,time moving (s),speed_kmh" + "".join(rows))
    np.testing.assert_allclose(log.times_s - log.first_s, np.arange(60) / 2)


def test_a_noisy_speed_is_not_taken_for_two_vehicles(read):
    speeds = np.random.default_rng(0).normal(20, 3, 200)
    assert (
        read("time,speed_kmh" + "".join(f" / {t},{v}" for t, v in enumerate(speeds))).last_s == 199
    )


def test_of_columns_with_one_name_each_can_be_chosen(read):
    assert list(read("time,speed,speed / 0,50,70", column="#3 speed").speeds) == [70]
    assert read(LAYOUTS["RaceChrono"], column="speed gps", unit="m/s").speeds[0] == 9


@pytest.mark.parametrize("step_ms", [1, 2.5, 8])
def test_bare_milliseconds_are_not_taken_for_seconds(read, step_ms):
    text = "time,speed" + "".join(f" / {t:g},{50 + t // 200}" for t in np.arange(0, 6000, step_ms))
    with pytest.raises(LvqstreamError, match="seconds or milliseconds; give --time-unit"):
        read(text)
    assert read(text, time_unit="ms").last_s == pytest.approx(6, abs=0.01)
    with pytest.raises(LvqstreamError, match='--time-unit "days" is none of'):
        read(text, time_unit="days")


@pytest.mark.parametrize("step_s", [1, 2])
def test_a_long_drive_in_bare_seconds_shows_that_it_is(read, step_s):
    rows = (f" / {t},{100 + 15 * np.sin(t / 60):.0f}" for t in range(0, 3001, step_s))
    assert read("time,speed" + "".join(rows)).last_s == 3000


def northwards(heading, cells, rows_per_fix=1):
    """A drive at 20 m/s whose speed column holds `cells`."""
    rows = (
        f" / {row / rows_per_fix},{row // rows_per_fix * 20 / 111_195},9,{cell}"
        for row, cell in enumerate(np.repeat(cells, rows_per_fix))
    )
    return f"time,Latitude (°),GPS lon,{heading}" + "".join(rows)


@pytest.mark.parametrize("rows_per_fix", [1, 10])
@pytest.mark.parametrize("written", [20, 72, 44.74, 38.88], ids=["m/s", "km/h", "mph", "kn"])
def test_the_positions_show_the_unit_of_a_bare_speed(read, written, rows_per_fix):
    log = read(northwards("speed", [written] * 10, rows_per_fix), unit="mph", bare_unit="km/h")
    np.testing.assert_allclose(log.speeds, 44.74, atol=0.01)


@pytest.mark.parametrize(
    ("heading", "written", "message"),
    [("speed_kmh", 20, "positions only in m/s"), ("speed", 2000, "in any unit")],
)
def test_a_speed_that_the_positions_contradict_is_refused(read, heading, written, message):
    text = northwards(heading, [written] * 10)
    with pytest.raises(LvqstreamError, match=message):
        read(text)
    assert read(text, log_unit="km/h").speeds[0] == written


def test_the_manifests_unit_counts_only_for_a_log_that_states_none(read):
    assert read("time,speed / 0,25", bare_unit="mph").speeds[0] == pytest.approx(40.2336)
    assert read("time,speed_kmh / 0,25", bare_unit="mph").speeds[0] == 25


@pytest.mark.parametrize(
    ("written", "left_out"),
    [
        ([60, 65, 0, 75, 80], [2]),
        ([0, 0, 70, 70, 0, 0, 0], [0, 1, 4, 5, 6]),
        ([60, 60, 255, 60], [2]),
        ([0, 0, 255, 0, 0], [2]),
        ([100, 65, 30, 0, 0, 20], []),
    ],
)
def test_readings_that_no_car_could_reach_are_no_speed(read, written, left_out):
    rows = "".join(f" / {t},{speed}" for t, speed in enumerate(written))
    assert list(np.flatnonzero(np.isnan(read("time,speed_kmh" + rows).speeds))) == left_out
    assert list(read("time_s,speed_kmh" + rows).speeds) == written


def test_a_slow_log_is_bridged_only_where_the_speed_is_steady(read):
    log = read("time,speed_kmh / 0,80 / 5,85 / 10,40 / 30,40")
    assert list(log.times_s) == [0, 1, 2, 3, 4, 5, 10, 30]
    assert list(log.speeds[:6]) == [80, 81, 82, 83, 84, 85]


def test_a_log_past_the_limits_is_refused(read):
    with pytest.raises(LvqstreamError, match="limit of 10000000 lines"):
        read(b"time,speed\n" + b"0\n" * 10_000_000)
    with pytest.raises(LvqstreamError, match="line of over 1 MiB"):
        read(b"time,speed\n" + b"," * (2 << 20))
    with pytest.raises(LvqstreamError, match="far shorter"):
        read(b"time,speed" + b"," * 4000 + b"\n0,1" * 20_000)


@given(
    st.lists(st.floats(-100, 40000), min_size=1, unique=True),
    st.lists(st.floats(0, 400) | st.just(np.nan)),
    st.sampled_from(["", "nan"]),
)
def test_our_own_layout_is_read_back_exactly(read, times_s, later, blank):
    rows = list(zip(sorted(times_s), [50.0, *later], strict=False))
    log = read(
        "time_s,speed_kmh" + "".join(f" / {t!r},{v!r}" for t, v in rows).replace("nan", blank)
    )
    np.testing.assert_array_equal(np.stack([log.times_s, log.speeds], axis=1), rows)


PIECES = st.text(max_size=3) | st.sampled_from(
    [*',;\t"\n:-.()', "", "1e400", "1e29", "25:61:61", "9" * 30, " 1/1/0 1:1:1 ", "+99:00", "s"]
)


@settings(max_examples=300)
@given(
    st.sampled_from([*LAYOUTS.values(), "time,speed / 1.2.2026 23:59:59,1 / 2.2.2026 0:00:00,2"]),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 6), PIECES), max_size=4),
)
def test_a_damaged_table_gives_rising_times_or_our_error(read, text, edits):
    for position, length, piece in edits:
        position %= len(text) + 1
        text = text[:position] + piece + text[position + length :]
    with contextlib.suppress(LvqstreamError):
        log = read(text)
        assert np.isfinite(log.times_s).all()
        assert (np.diff(log.times_s) >= 0).all()
        assert log.speeds.shape == log.times_s.shape


@settings(max_examples=200)
@given(st.sampled_from([b"", b"time,speed\n0,1\n", b"\xff\xfe", b"<gpx>"]), st.binary(max_size=40))
def test_any_bytes_give_a_log_or_our_error(read, start, rest):
    with contextlib.suppress(LvqstreamError):
        assert read(start + rest).times_s.size


@pytest.mark.parametrize("heading", ["Time (mS)", "time_mSec"])
def test_a_units_letter_case_does_not_make_it_seconds(read, heading):
    assert_is_the_drive(read(f"{heading},speed_kmh / 0,36 / 1000,45 / 2000,54"))


def test_packed_times_are_known_under_a_heading_of_seconds(read):
    text = "UTC time (s),speed_kmh / 101559,36 / 101600,45 / 101601,54"
    assert_is_the_drive(read(text))
    assert read(text, time_unit="s").last_s == 101601


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Time (1/10 s),speed_kmh / 0,36 / 1,45", "counts in steps"),
        ("Time (frames),speed_kmh / 0,36 / 1,45", "counts in steps"),
        ("Time (min),speed_kmh / 0 s,36 / 1 s,45", 'changes between "min", "s"'),
        ("Time [10 ms],speed_kmh / 0,36 / 1,45", "counts in steps"),
        ("time,speed / 0,3600 / 1,4500", "too fast for km/h"),
        (
            "time,Genomsnittlig hastighet (km/h),Fart (km/h) / 0,40,50 / 1,40,60 / 2,41,70",
            "could be any of",
        ),
    ],
)
def test_scaled_numbers_and_averages_are_refused(read, text, message):
    with pytest.raises(LvqstreamError, match=message):
        read(text)


def test_a_steadier_column_casts_no_doubt_on_the_speed(read):
    assert_is_the_drive(read("time,speed_kmh,Soll (km/h) / 0,36,80 / 1,45,80 / 2,54,80"))


def test_the_recordings_length_settles_a_steady_log_in_bare_seconds(tmp_path):
    path = tmp_path / "cruise.csv"
    path.write_text("time,speed_kmh" + "".join(f"\n{t},120" for t in range(3001)))
    assert read_log(path, SpeedOptions(), 2900).last_s == 3000
    with pytest.raises(LvqstreamError, match="seconds or milliseconds"):
        read_log(path, SpeedOptions(), 3)


@pytest.mark.parametrize("mark", [255, 655.35, -1, -999])
def test_a_run_of_marks_for_no_reading_is_no_speed(read, mark):
    rows = "".join(f" / {t},{v}" for t, v in enumerate([80, 81, mark, mark, mark, 82, 82]))
    assert list(np.flatnonzero(np.isnan(read("time,speed_kmh" + rows).speeds))) == [2, 3, 4]


@pytest.mark.parametrize("bearing", [0, 0.8])
@pytest.mark.parametrize("kmh", [22, 50, 60])
@pytest.mark.parametrize(
    ("heading", "per_kmh", "decimals", "scatter_m", "step_s"),
    [
        ("speed", 1 / 1.609344, 4, 0, 1),
        ("speed", 1 / 1.609344, 7, 0, 0.7),
        ("speed_kmh", 1, 3, 0, 1),
        ("speed_kmh", 1, 7, 4, 1),
    ],
    ids=["rounded", "held", "coarse", "scattered"],
)
def test_rough_positions_neither_mislead_nor_refuse(
    read, bearing, kmh, heading, per_kmh, decimals, scatter_m, step_s
):
    times_s = np.arange(0, 120, step_s)
    metres = np.outer(np.floor(times_s) * kmh / 3.6, [np.cos(bearing), np.sin(bearing)])
    metres += np.random.default_rng(0).normal(0, scatter_m, metres.shape)
    fixes = (metres / 111_195).round(decimals)
    rows = (f" / {t:.1f},{a},{b},{kmh * per_kmh}" for t, (a, b) in zip(times_s, fixes, strict=True))
    np.testing.assert_allclose(read(f"time,lat,lon,{heading}" + "".join(rows)).speeds, kmh)
