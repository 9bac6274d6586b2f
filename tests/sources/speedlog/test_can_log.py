import math
import sys

import can
import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.can.signal import SpeedSignal
from lvqstream.sources.speedlog.log import SpeedOptions, read_log
from tests.needs import shared

DBC = """VERSION ""
BU_: ECU
BO_ 256 Motion: 8 ECU
 SG_ VehicleSpeed : 0|16@1+ (0.01,0) [0|300] "m/s" ECU
 SG_ EngineSpeed : 16|16@1+ (1,0) [0|9000] "rpm" ECU
BO_ 257 Gnss: 8 ECU
 SG_ Speed : 0|8@1+ (1,0) [0|0] "" ECU
 SG_ SpeedValid : 8|1@1+ (1,0) [0|1] "" ECU
BO_ 258 Dash: 8 ECU
 SG_ Page M : 0|8@1+ (1,0) [0|0] "" ECU
 SG_ Speed m1 : 8|8@1+ (1,0) [0|255] "kph" ECU
VAL_ 257 SpeedValid 0 "Invalid" 1 "Valid" ;
VAL_ 258 Speed 255 "SNA" ;
"""


@pytest.fixture
def dbc(tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    return tmp_path / "car.dbc"


def frame(identifier, raw, time_s=0.0, length=8, **flags):
    flags = {"is_extended_id": False, "channel": 0, **flags}
    data = raw.to_bytes(length, "little")
    return can.Message(1779433225 + time_s, arbitration_id=identifier, data=data, **flags)


def write(path, frames):
    with can.Logger(path) as logger:
        for each in frames:
            logger(each)
    return path


DRIVE = [frame(5, 0), frame(256, 1000, 0.5), frame(256, 0xFFFF, 1), frame(256, 1500, 2)]


@pytest.mark.parametrize("suffix", ["log", "asc", "blf", "trc", "mf4"])
def test_every_format_gives_speeds_timed_from_its_first_frame(tmp_path, dbc, suffix):
    path = write(tmp_path / f"a.{suffix}", DRIVE)
    log = read_log(path, SpeedOptions(dbc=dbc, signal="vehiclespeed"))
    np.testing.assert_allclose(log.times_s - log.first_s, [0.5, 1, 2], atol=1e-3)
    np.testing.assert_allclose(log.speeds, [36, np.nan, 54])


ASC = "date Fri May 22 07:00:25 2026\n// version 9\nbase {} timestamps {}\n"
TEN_MPS = "Rx   d 2 E8 03"
TEXT_LOGS = {
    "relative ASC": ASC.format("hex", "relative")
    + f"  0.25 1  100  {TEN_MPS}\n  0.50 L1 12 Rx 2 00 00\n  0.25 1  Statistic: D 0\n" * 3,
    "ASC from before zero": ASC.format("hex", "absolute")
    + "".join(f"  {t}.0 1  100  {TEN_MPS}\n" for t in (-2, -1, 0)),
    "ASC with names": ASC.format("hex", "absolute")
    + "".join(f"  {t}.0 1  ACC  {TEN_MPS}  Length = 0 BitCount = 0 ID = 256\n" for t in range(3)),
    "decimal ASC": ASC.format("dec", "absolute")
    + "".join(f"  {t}.0 1  256  Rx d 2 232 3\n" for t in range(3)),
    "candump's screen": "".join(f" (00{t}.000000)  can0  100   [2]  E8 03\n" for t in range(3)),
    "TRC 1.0": ";####\n" + "".join(f"   {t + 1})  {t}000   0100  2  E8 03\n" for t in range(3)),
    "SavvyCAN": "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3\n"
    + "".join(f"{t}000900,00000100,false,Rx,0,2,E8,03,00,\n" for t in range(3)),
    "SavvyCAN through a spreadsheet, cut short": "Time Stamp;ID;Extended;Dir;Bus;LEN;D1;D2\n"
    + "".join(f"{t}000900;100;FALSE;Rx;0;2;E8;3\n" for t in range(3))
    + "3000900;100;FALSE;Rx;0;2;E8;0",
    "older SavvyCAN": "Time Stamp,ID,Extended,Bus,LEN,D1,D2\n"
    + "".join(f"{t}000900,00000100,false,0,2,E8,03\n" for t in range(3)),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", TEXT_LOGS)
def test_every_text_log_keeps_all_its_frames_and_their_times(tmp_path, dbc, kind, newline):
    (tmp_path / "a.txt").write_text(TEXT_LOGS[kind], newline=newline)
    log = read_log(tmp_path / "a.txt", SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    np.testing.assert_allclose([log.times_s - log.first_s, log.speeds], [[0, 1, 2], [36] * 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  can0  100   [2]  E8 03\n", "without times in seconds.*candump -l"),
        ("".join(f"(000.0{n % 3}) can0 100 [2] E8 03\n" for n in range(50)), "do not rise"),
        (ASC.format("hex", "absolute") + f"  0.0 1  Motion  {TEN_MPS}\n", "with numeric IDs"),
        ("(0.0) can0 101#5000\n", 'marks Gnss.Speed as invalid.*"SpeedValid"'),
        ("(0.0) can0 101#1401\n", "usual in m/s.*--log-unit"),
    ],
)
def test_a_log_that_will_not_do_is_explained(tmp_path, dbc, text, message):
    (tmp_path / "a.log").write_text(text)
    signal = "Gnss.Speed" if "101#" in text else "VehicleSpeed"
    with pytest.raises(LvqstreamError, match=message):
        read_log(tmp_path / "a.log", SpeedOptions(dbc=dbc, signal=signal))


def test_a_log_cut_anywhere_in_its_last_line_keeps_the_rest(tmp_path, dbc):
    text = write(tmp_path / "a.log", DRIVE).read_text()
    for end in range(text.rindex("("), len(text)):
        (tmp_path / "a.log").write_text(text[:end])
        log = read_log(tmp_path / "a.log", SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
        np.testing.assert_allclose(log.speeds, [36, np.nan, 54][: max(2, log.speeds.size)])


def test_damage_inside_a_log_is_not_passed_over(tmp_path, dbc):
    text = write(tmp_path / "a.log", DRIVE).read_text()
    (tmp_path / "a.log").write_text(text + "rubbish\n" + text)
    with pytest.raises(LvqstreamError, match="past frame 4"):
        read_log(tmp_path / "a.log", SpeedOptions(dbc=dbc, signal="VehicleSpeed"))


def test_one_id_with_two_meanings_on_two_buses_is_refused(tmp_path, dbc):
    path = write(tmp_path / "a.asc", [frame(256, 1000), frame(256, 5, 0.1, channel=1)])
    with pytest.raises(LvqstreamError, match=r'differs between the buses.*"VehicleSpeed@0"'):
        read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    assert list(read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed@0")).speeds) == [36]


def test_other_frames_give_none(dbc):
    signal = SpeedSignal(dbc, "Dash.Speed")
    assert signal.decode(frame(258, 80 << 8 | 1)) == 80
    for other in [
        frame(259, 80 << 8 | 1),
        frame(258, 80 << 8 | 2),
        frame(258, 1, length=1),
        frame(258, 0, length=0),
        frame(258, 80 << 8 | 1, is_extended_id=True),
        frame(258, 80 << 8 | 1, is_error_frame=True),
    ]:
        assert signal.decode(other) is None


def test_a_speed_that_the_frame_marks_invalid_is_nan(dbc):
    assert math.isnan(SpeedSignal(dbc, "Dash.Speed").decode(frame(258, 255 << 8 | 1)))
    gnss = SpeedSignal(dbc, "Gnss.Speed", log_unit="m/s")
    assert gnss.decode(frame(257, 1 << 8 | 10)) == 36
    assert math.isnan(gnss.decode(frame(257, 10)))


@pytest.mark.parametrize(
    ("signal", "message"),
    [
        (None, 'likely ones are "Motion.VehicleSpeed", "Gnss.Speed", "Dash.Speed"$'),
        ("Sped", 'no signal "Sped".*likely'),
        ("Speed", 'one of "Gnss.Speed", "Dash.Speed"'),
        ("EngineSpeed", 'is in "rpm"'),
        ("Gnss.Speed", "holds no frame 0x101"),
    ],
)
def test_a_signal_that_will_not_do_is_explained(tmp_path, dbc, signal, message):
    with pytest.raises(LvqstreamError, match=message):
        read_log(write(tmp_path / "a.log", DRIVE), SpeedOptions(dbc=dbc, signal=signal))


def test_a_missing_or_broken_dbc_is_explained(tmp_path):
    path = write(tmp_path / "a.log", DRIVE)
    with pytest.raises(LvqstreamError, match="--dbc FILE --signal NAME"):
        read_log(path, SpeedOptions())
    with pytest.raises(LvqstreamError, match="not a valid DBC"):
        read_log(path, SpeedOptions(dbc=path, signal="Speed"))


@pytest.mark.parametrize(("module", "extra"), [("cantools", "can"), ("asammdf", "mdf")])
def test_a_missing_extra_says_what_to_install(tmp_path, dbc, monkeypatch, module, extra):
    write(tmp_path / "a.mf4", DRIVE)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(LvqstreamError, match=rf"pip install '\.\[{extra}\]'"):
        read_log(tmp_path / "a.mf4", SpeedOptions(dbc=dbc, signal="VehicleSpeed"))


@pytest.mark.parametrize(
    ("name", "signal", "rate_hz", "seconds", "top_mps"),
    [("candump_motec.log", "ID_D1.SPEED", 50, 90, 36), ("canedge_gnss.MF4", "Speed", 1, 170, 7.45)],
)
@pytest.mark.real_data
def test_the_public_logs_give_their_stated_speeds(name, signal, rate_hz, seconds, top_mps):
    path = shared(f"data/can/{name}")
    log = read_log(path, SpeedOptions("m/s", dbc=path.with_suffix(".dbc"), signal=signal))
    assert log.last_s - log.first_s == pytest.approx(seconds, abs=1)
    assert log.speeds.size == pytest.approx(rate_hz * seconds, rel=0.02)
    assert (np.nanmin(log.speeds), np.nanmax(log.speeds)) == pytest.approx((0, top_mps), abs=0.01)
