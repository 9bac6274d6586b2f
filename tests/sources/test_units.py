import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.log import parse_speed
from lvqstream.sources.units import canonical_unit, convert, is_road_unit


@pytest.mark.parametrize(
    ("unit", "spellings"),
    [
        ("km/h", ["kmh", "kph", "KM/H", "km / h", "kmph", "kilometres per hour"]),
        ("m/s", ["mps", "Meters/second", "m s^-1"]),
        ("mph", ["MPH", "mi/h", "miles per hour"]),
        ("Throttle", ["Throttle"]),
        ("m/h", ["m/h"]),
    ],
)
def test_spellings_of_a_unit_are_one(unit, spellings):
    assert {canonical_unit(each) for each in spellings} == {unit}


def test_road_units_convert_and_others_do_not():
    assert convert(10.0, "m/s", "kph") == 36
    assert convert(160.9344, "km/h", "mph") == pytest.approx(100)
    assert convert(900.0, "RPM", "rpm") == 900
    assert not is_road_unit("rpm")
    with pytest.raises(LvqstreamError, match="cannot be converted"):
        convert(900.0, "rpm", "km/h")


@pytest.mark.parametrize(("text", "speed"), [("80", 80), ("80,5", 80.5), ("10 m/s", 36)])
def test_a_speed_option_is_a_number_in_the_models_unit(text, speed):
    assert parse_speed(text, "km/h") == speed


def test_a_speed_option_is_a_log_even_if_its_name_starts_with_digits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "80.csv").touch()
    assert parse_speed("80.csv", "km/h").name == "80.csv"


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "", "absent.csv", "80.csv", "-5", "9 rpm"])
def test_a_speed_option_that_is_neither_is_refused(text):
    with pytest.raises(LvqstreamError):
        parse_speed(text, "km/h")
