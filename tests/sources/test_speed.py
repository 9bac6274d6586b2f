import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speed import parse_speed, speed_or_log


@pytest.mark.parametrize(("text", "speed"), [("80", 80), ("80,5", 80.5), ("10 m/s", 36)])
def test_a_speed_option_is_a_number_in_the_models_unit(text, speed):
    assert speed_or_log(text, "km/h") == speed


def test_a_speed_option_is_a_log_even_if_its_name_starts_with_digits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "80.csv").touch()
    assert speed_or_log("80.csv", "km/h").name == "80.csv"


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "", "absent.csv", "80.csv", "-5", "9 rpm"])
def test_a_speed_option_that_is_neither_is_refused(text):
    with pytest.raises(LvqstreamError):
        speed_or_log(text, "km/h")


def test_a_numbers_own_unit_comes_before_the_one_for_bare_numbers():
    assert parse_speed("10", "km/h", "m/s") == 36
    assert parse_speed("10 km/h", "km/h", "m/s") == 10


def test_a_negative_speed_is_taken_where_it_can_be_meant():
    assert parse_speed("-5", "km/h", signed=True) == -5
    assert parse_speed("-900", "rpm") == -900
