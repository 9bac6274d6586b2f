import bz2
import gzip
import lzma
import math
import shlex
import subprocess
import sys

import can
import cantools
import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.can.signal import SpeedSignal
from lvqstream.sources.speedlog.log import SpeedOptions, read_log
from tests.needs import program, shared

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


@pytest.mark.parametrize("suffix", ["log", "asc", "blf", "trc", "mf4", "csv"])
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
    "Cabana": "time,addr,bus,data\n" + "".join(f"{t}.000,0x100,0,0xE803\n" for t in range(3)),
    "older Cabana": "time,addr,bus,data\n" + "".join(f"{t}.5,256,0,e803\n" for t in range(3)),
    "candump with a long DLC": "".join(f"({t}.0) can0 100#E803000000000000_9\n" for t in range(3)),
    "ASC with a long DLC": ASC.format("hex", "absolute")
    + "".join(f"  {t}.0 1  100  Rx d F E8 03{' 00' * 6} Length = 0\n" for t in range(3)),
    "ASC with a named FD frame": ASC.format("hex", "absolute")
    + "".join(f" {t}.0 CANFD 1 Rx 100 Motion 1 0 2 2 E8 03 102203 133 0\n" for t in range(3)),
    **{
        f"TRC {version}": f";$FILEVERSION={version}\n"
        + "".join(f"  {t + 1}{mark}  {t}059.900 {fields} 2  E8 03 \n" for t in range(3))
        for version, mark, fields in [
            ("1.1", ")", "Rx 0100"),
            ("1.2", ")", "1 Rx 0100"),
            ("1.3", ")", "1 Rx 0100 -"),
            ("2.0", "", "DT 0100 Rx"),
        ]
    },
    "older SavvyCAN": "Time Stamp,ID,Extended,Bus,LEN,D1,D2\n"
    + "".join(f"{t}000900,00000100,false,0,2,E8,03\n" for t in range(3)),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", TEXT_LOGS)
def test_every_text_log_keeps_all_its_frames_and_their_times(tmp_path, dbc, kind, newline):
    (tmp_path / "a.txt").write_text(TEXT_LOGS[kind], newline=newline)
    log = read_log(tmp_path / "a.txt", SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    np.testing.assert_allclose([log.times_s - log.first_s, log.speeds], [[0, 1, 2], [36] * 3])
    assert not log.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  can0  100   [2]  E8 03\n", "without times in seconds.*candump -l"),
        ("".join(f"(000.0{n % 3}) can0 100 [2] E8 03\n" for n in range(50)), "do not rise"),
        (ASC.format("hex", "absolute") + f"  0.0 1  Motion  {TEN_MPS}\n", "with numeric IDs"),
        ("\0\0\0 ftypisom", "is a video or a sound file"),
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


@pytest.mark.parametrize("suffix", ["log", "asc", "trc", "csv"])
def test_damage_in_other_lines_hides_no_speed_and_a_damaged_speed_is_told(tmp_path, dbc, suffix):
    drive = [frame(5 if n % 2 else 256, 1000 + n, n / 2) for n in range(7)]
    lines = write(path := tmp_path / f"a.{suffix}", drive).read_text().splitlines()
    end = len(lines) - (suffix == "asc")
    lines[end - 2] = lines[end - 2][:-9] + "\0?rubbish"
    lines[end - 3] = lines[end - 3][:-9] + lines[end - 4]
    path.write_text("\n".join([*lines, ""]))
    log = read_log(path, SpeedOptions("m/s", dbc=dbc, signal="VehicleSpeed"))
    np.testing.assert_allclose(log.speeds, [10, 10.02, 10.06])
    assert log.notes == [f"{path}: 1 damaged frame of the speed left out"]


@pytest.mark.parametrize("suffix", ["log", "asc", "blf", "trc", "mf4", "csv"])
@pytest.mark.parametrize("j1939", [False, True])
def test_a_busy_bus_gives_the_speeds_that_python_cans_frames_give(
    tmp_path, monkeypatch, suffix, j1939
):
    monkeypatch.setattr("lvqstream.sources.speedlog.can.frames.MAX_LINE_BYTES", 999)
    monkeypatch.setattr("lvqstream.sources.speedlog.readers.mdf._FRAMES_PER_READ", 70)
    marked = 'BA_DEF_ "ProtocolType" STRING;\nBA_ "ProtocolType" "J1939";\n'
    text = DBC.replace("BO_ 256", f"BO_ {0x98FEF1FE}") + marked if j1939 else DBC
    (dbc := tmp_path / "a.dbc").write_text(text)
    ids = [(0x100, False), (0x100, True), (0x10, False), (0x1000, True), (0x18FEF200, True)]
    ids += [(0x18FEF100, True), (0xFEF100, True), (0x19FEF100, True)]
    rng, drive = np.random.default_rng(0), []
    for n in range(300):
        identifier, extended = ids[rng.integers(len(ids))]
        kind = [{}, {"is_remote_frame": True}, {"is_fd": True, "length": 12}][rng.integers(3)]
        kind = {} if suffix == "trc" else kind  # which python-can cannot write
        drive.append(frame(identifier, 1000 + n, n / 8, is_extended_id=extended, **kind))
    drive = [frame(5, 0, -1), *drive, frame(5, 0, 40)]
    log = read_log(
        write(tmp_path / f"a.{suffix}", drive), SpeedOptions(dbc=dbc, signal="VehicleSpeed")
    )
    speeds = map(SpeedSignal(dbc, "VehicleSpeed").decode, drive)
    expected = [(each.timestamp, v) for each, v in zip(drive, speeds, strict=True) if v]
    assert len(expected) > 20
    found = np.c_[log.times_s - log.first_s + drive[0].timestamp, log.speeds]
    np.testing.assert_allclose(found, expected, rtol=0, atol=2e-3)
    assert (log.last_s - log.first_s, log.notes) == (pytest.approx(41, abs=2e-3), [])


def test_a_damaged_blf_gives_the_speeds_before_the_damage_and_says_so(tmp_path, dbc):
    path = write(tmp_path / "a.blf", DRIVE)
    path.write_bytes(path.read_bytes() + b"rubbish" * 9)
    log = read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    assert (log.speeds.size, log.notes) == (3, [f"{path}: is damaged or cut short after 4 frames"])


def test_a_blf_that_is_cut_between_two_blocks_says_so(tmp_path, dbc):
    content = bytearray(write(path := tmp_path / "a.blf", DRIVE).read_bytes())
    content[16:24] = (2 * len(content)).to_bytes(8, "little")  # the size that its header states
    path.write_bytes(content)
    log = read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    assert log.notes == [f"{path}: is damaged or cut short after 4 frames"]


def test_an_mdf_without_an_ide_channel_holds_standard_frames(tmp_path, dbc):
    path = write(tmp_path / "a.mf4", DRIVE)
    path.write_bytes(path.read_bytes().replace(b"DataFrame.IDE", b"DataFrame.XYZ"))
    log = read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    np.testing.assert_allclose(log.speeds, [36, np.nan, 54])


@pytest.mark.parametrize("kind", ["kcd", "sym"])
def test_cantools_other_databases_are_read_and_named_if_given_as_the_log(tmp_path, dbc, kind):
    cantools.database.dump_file(cantools.database.load_file(dbc), other := tmp_path / f"a.{kind}")
    options = SpeedOptions(dbc=other, signal="VehicleSpeed")
    log = read_log(write(tmp_path / "a.log", DRIVE), options)
    np.testing.assert_allclose(log.speeds, [36, np.nan, 54])
    for database in (dbc, other):
        with pytest.raises(LvqstreamError, match=r"is a CAN database.*--dbc"):
            read_log(database, options)


@pytest.mark.parametrize(("module", "suffix"), [(gzip, "gz"), (bz2, "bz2"), (lzma, "xz")])
def test_a_packed_log_is_read_after_the_command_in_its_message(tmp_path, dbc, module, suffix):
    content = module.compress(write(tmp_path / "a.asc", DRIVE).read_bytes())
    (packed := tmp_path / f"it's $1.asc.{suffix}").write_bytes(content)
    options = SpeedOptions(dbc=dbc, signal="VehicleSpeed")
    with pytest.raises(LvqstreamError, match="is packed") as refusal:
        read_log(packed, options)
    command = shlex.split(str(refusal.value).partition("it with: ")[2])
    program(command[0])
    subprocess.run(command, check=True)
    np.testing.assert_allclose(read_log(packed.with_suffix(""), options).speeds, [36, np.nan, 54])


def test_frames_in_another_table_are_read_once_written_as_the_message_shows(tmp_path, dbc):
    (path := tmp_path / "a.csv").write_text("TimestampEpoch;ID;DLC;DataBytes\n12.5;1A1;2;8813\n")
    dbc.write_text(DBC.replace("BO_ 256", "BO_ 417"))
    options = SpeedOptions("m/s", dbc=dbc, signal="VehicleSpeed")
    with pytest.raises(LvqstreamError, match="table of CAN frames") as refusal:
        read_log(path, options)
    path.write_text(str(refusal.value).partition("columns ")[2].replace(", as in ", "\n") + "\n")
    assert list(read_log(path, options).speeds) == [50]


def test_a_table_of_frames_with_a_decoded_speed_gives_that(tmp_path):
    (tmp_path / "a.csv").write_text("time;ID;DLC;v (m/s)\n0;1A1;2;10\n1;1A1;2;11\n")
    assert list(read_log(tmp_path / "a.csv", SpeedOptions("m/s")).speeds) == [10, 11]


def test_one_id_with_two_meanings_on_two_buses_is_refused(tmp_path, dbc):
    path = write(tmp_path / "a.asc", [frame(256, 1000), frame(256, 5, 0.1, channel=1)])
    with pytest.raises(LvqstreamError, match=r'differs between the buses.*"VehicleSpeed@0"'):
        read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed"))
    assert list(read_log(path, SpeedOptions(dbc=dbc, signal="VehicleSpeed@0")).speeds) == [36]


def test_following_the_advice_narrows_several_senders_on_several_buses_to_one(tmp_path, dbc):
    marked = 'BA_DEF_ "ProtocolType" STRING;\nBA_ "ProtocolType" "J1939";\n'
    dbc.write_text(DBC.replace("BO_ 256", f"BO_ {0x98FEF1FE}") + marked)
    drive = [
        frame(0x18FEF100 + n % 2, 1000 * (n + 1), n / 100, is_extended_id=True, channel=n // 2)
        for n in range(4)
    ]
    path, signal = write(tmp_path / "a.log", drive), "VehicleSpeed"
    for _ in range(2):
        with pytest.raises(LvqstreamError, match="choose one") as refusal:
            read_log(path, SpeedOptions("m/s", dbc=dbc, signal=signal))
        signal = str(refusal.value).split('"')[-2]
    assert list(read_log(path, SpeedOptions("m/s", dbc=dbc, signal=signal)).speeds) == [10]


def test_a_frame_after_a_power_cuts_nuls_is_read(tmp_path, dbc):
    (tmp_path / "a.log").write_text("(0.0) can0 100#E803\n\0\0\0\0(1.0) can0 100#4C04\n")
    log = read_log(tmp_path / "a.log", SpeedOptions("m/s", dbc=dbc, signal="VehicleSpeed"))
    assert list(log.speeds) == [10, 11]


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
