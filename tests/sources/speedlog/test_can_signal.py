"""What logs and the live bus share: the DBC, marks of validity, and several senders."""

import math

import can
import cantools
import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.can.signal import Field, SpeedSignal

SPEED = 'BO_ 256 Motion: 8 E\n SG_ Speed : 0|16@1+ (0.01,0) [0|0] "km/h" E\n'
CCVS = 'BO_ 2566844926 CCVS1: 8 E\n SG_ Speed : 0|16@1+ (0.00390625,0) [0|0] "km/h" E\n'
PROTOCOL = 'BA_DEF_ "ProtocolType" STRING;\n'
J1939_MARKS = {
    "frame format": 'BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN","r","J1939PG";\n'
    'BA_DEF_DEF_ "VFrameFormat" "StandardCAN";\nBA_ "VFrameFormat" BO_ 2566844926 3;\n',
    "protocol": PROTOCOL + 'BA_ "ProtocolType" "J1939";\n',
    "default protocol": PROTOCOL + 'BA_DEF_DEF_ "ProtocolType" "J1939";\n',
}
J1939 = CCVS + J1939_MARKS["protocol"]
FLAWS = {
    "long ID": 'BO_ 305419896 Other: 8 E\n SG_ Lamp : 0|1@1+ (1,0) [0|1] "" E\n',
    "digit in a name": 'BO_ 7 2017_5: 8 E\n SG_ Lamp : 0|1@1+ (1,0) [0|1] "" E\n',
    "neighbour": ' SG_ 0_COUNTER : 32|4@1+ (1,0) [0|15] "" E\n',
    "no receiver": ' SG_ Lamp : 32|1@1+ (1,0) [0|1] ""\n',
    "stray values": 'VAL_ 256 Gone 0 "off" 1 "on" ;\n',
    "overlap": ' SG_ Mode : 39|8@0+ (1,0) [0|0] "" E\n SG_ Lamp : 32|1@0+ (1,0) [0|0] "" E\n',
    "a flag before the start": ' SG_ SpeedValid : -1|1@1+ (1,0) [0|1] "" E\n',
    "past the end": ' SG_ Spare : 64|8@1+ (1,0) [0|0] "" E\n',
    "unknown page": ' SG_ P M : 32|4@1+ (1,0) [0|0] "" E\n SG_ A m1 : 40|4@1+ (1,0) [0|0] "" E\n',
    "comment": 'CM_ 145 "Over\ntwo lines";\n',
    "a line put aside": '# SG_ Lamp : 32|1@1+ (1,0) [0|1] "" E\n',
    "two statements on a line": 'CM_ 145 "No kind"; ',
}


@pytest.fixture
def signal(tmp_path):
    def signal(text, name="Speed", **options):
        (tmp_path / "a.dbc").write_text(f'VERSION ""\nNS_ :\n\tVAL_\nBS_:\nBU_: E\n{text}')
        return SpeedSignal(tmp_path / "a.dbc", name, **options)

    return signal


def frame(raw, identifier=256, time_s=0.0):
    data = raw.to_bytes(8, "little")
    return can.Message(time_s, identifier, is_extended_id=identifier > 0x7FF, data=data)


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_elsewhere_in_the_dbc_leaves_the_speed_and_its_marks(signal, flaw):
    text = SPEED + FLAWS[flaw] + 'VAL_ 256 Speed 9000 "SNA" ;\n'
    assert signal(text).decode(frame(8000)) == 80
    assert math.isnan(signal(text + "-----\n").decode(frame(9000)))
    assert math.isnan(signal(text).decode(frame(9000)))
    with pytest.raises(LvqstreamError, match=r'likely ones are "Motion\.Speed"'):
        signal(text, None)


@pytest.mark.parametrize(
    "flaw",
    [
        "VAL_ 256 Speed 9000 SNA ;\n",
        ' SG_ SpeedValid : 16|1@1+ (1,0) "" E\n',
        ' SG_ Page M : 16|1@1+ (1,0) "" E\n',
    ],
)
def test_a_flaw_that_the_speed_depends_on_is_refused_with_its_line(signal, flaw):
    with pytest.raises(LvqstreamError, match=r"line 8: .* is not valid"):
        signal(SPEED + flaw)


def test_a_flawed_dbc_lists_its_signals_when_none_looks_like_a_speed(signal):
    text = SPEED.replace("Speed", "Vx").replace("km/h", "") + FLAWS["comment"]
    with pytest.raises(LvqstreamError, match=r'--signal.*among "Motion\.Vx"'):
        signal(text, None)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_german_flag_counts_in_either_encoding(tmp_path, encoding):
    text = f'{SPEED} SG_ SpeedQF : 16|1@1+ (1,0) [0|1] "" E\nVAL_ 256 SpeedQF 1 "ungültig" ;\n'
    (tmp_path / "a.dbc").write_text(f'VERSION ""\n{text}', encoding)
    speed = SpeedSignal(tmp_path / "a.dbc", "Speed")
    np.testing.assert_equal([speed.decode(frame(bit << 16 | 8000)) for bit in (0, 1)], [80, np.nan])


@pytest.mark.parametrize("order", "01")
@pytest.mark.parametrize(("length", "kind"), [(1, "+"), (13, "+"), (13, "-"), (32, "f"), (64, "d")])
def test_a_fields_bits_are_those_that_cantools_takes(order, length, kind):
    rng = np.random.default_rng(0)
    for start in range(24):
        bits = f"{start}|{length}@{order}{'+-'[kind != '+']}"
        text = f'BO_ 1 M: 12 E\n SG_ S : {bits} (1,0) [0|0] "" E\n'
        text += f"SIG_VALTYPE_ 1 S : {length // 32};" if kind in "fd" else ""
        [message] = cantools.database.load_string(f'VERSION ""\n{text}', "dbc").messages
        for data in map(rng.bytes, range(13)):
            expected = message.decode(data, scaling=False, allow_truncated=True).get("S")
            np.testing.assert_equal(Field("S", {"S": message.signals[0]}).raw(data), expected)


def test_a_unit_may_be_spelt_out(signal):
    assert signal(SPEED.replace("km/h", "Unit_MeterPerSecon")).decode(frame(1000)) == 36


@pytest.mark.parametrize(
    ("flag", "values", "valid_states"),
    [
        ("SpeedValid", "", [1]),
        ("Speed_Vld", '0 "False" 1 "True"', [1]),
        ("SpeedInvalid", "", [0]),
        ("Speed_Fault", '0 "Speed_Fault_Off" 1 "Speed_Fault_On"', [0]),
        ("SpeedValid", '0 "Faulty" 1 "No_Fault"', [1]),
        ("SpeedValid", '0 "Valid" 1 "Invalid"', [0]),
        ("SpeedV", '0 "NOERROR" 1 "NotAvailable"', [0]),
        ("Speed_Status", '0 "Default" 1 "Fehler"', [0]),
        ("Speed_Q", '0 "SPEED_Q_NOT_INITIALIZED" 1 "SPEED_Q_NORMAL"', [1]),
        ("SpeedQF", '0 "fehlerfrei" 1 "N/A"', [0]),
        ("SpeedV", "", [0, 1]),
        ("SpeedLimitValid", "", [0, 1]),
    ],
)
def test_a_flag_is_read_by_its_values_names_or_its_own(signal, flag, values, valid_states):
    text = f'{SPEED} SG_ {flag} : 16|1@1+ (1,0) [0|1] "" E\n'
    speed = signal(text + (f"VAL_ 256 {flag} {values} ;\n" if values else ""))
    assert [
        state for state in (0, 1) if speed.decode(frame(state << 16 | 8000)) == 80
    ] == valid_states


@pytest.mark.parametrize("raw", [0xFFFF, 0xFFFE])
def test_the_end_of_the_scale_is_no_road_speed(signal, raw):
    assert math.isnan(signal(SPEED).decode(frame(raw)))
    assert math.isnan(signal(SPEED.replace("0.01", "0.004")).decode(frame(0xFFFF)))
    assert signal(SPEED.replace("km/h", "%"), unit="%").decode(frame(raw)) == raw * 0.01


@pytest.mark.parametrize("flaw", ["", FLAWS["long ID"]])
@pytest.mark.parametrize("mark", J1939_MARKS)
def test_j1939_matches_any_sender_and_keeps_its_top_values_for_marks(signal, mark, flaw):
    speed = signal(CCVS + flaw + J1939_MARKS[mark])
    values = [speed.decode(frame(raw, 0x0CFEF117)) for raw in (0x5000, 0xFAFF, 0xFB00, 0xFE00)]
    np.testing.assert_allclose(values, [80, 250.996, np.nan, np.nan], atol=1e-3)


def heard(speed, *frames):
    """Frames of a time, a sender, and km/h or None for "not available"."""
    return [
        speed.decode(frame(0xFFFF if kmh is None else kmh * 256, 0x18FEF100 | sender, time_s))
        for time_s, sender, kmh in frames
    ]


def test_one_sender_is_followed_until_it_fails_or_falls_silent(signal):
    frames = [(0, 0, 80), (0, 33, None), (0, 11, 81), (1, 0, None), (1, 11, 82), (1, 0, 80)]
    speeds = heard(signal(J1939), *frames, (5, 0, 70), (9, 33, None))
    np.testing.assert_equal(speeds, [80, None, None, np.nan, 82, None, 70, np.nan])


def test_senders_that_disagree_give_no_speed_until_one_is_chosen(signal):
    frames = (0, 33, 0), (0, 0, 80), (0.1, 33, 0)
    both = signal(J1939)
    assert np.isnan(heard(both, *frames)[1:]).all()
    assert 'senders "0x00", "0x21"' in both.disagreement
    assert heard(signal(J1939, "Speed@0x00"), *frames) == [None, 80, None]
