import pytest

from lvqstream.errors import LvqstreamError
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
