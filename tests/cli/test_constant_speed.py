"""Every command reads `--speed NUMBER` and `--log-unit` in the same way."""

import json

import pytest
import soundfile

from firmware_export import export
from tests import needs
from tests.cli.running import run, table
from tests.factories import RATE, hum, hum_model

TEN_METRES_A_SECOND = "--speed", 10, "--log-unit", "m/s"


@pytest.fixture
def commands(fake_microphone, model_file, tmp_path):
    audio = tmp_path / "worn.wav"
    soundfile.write(audio, hum("worn", 1), RATE)
    export(hum_model(), tmp_path / "fw", "tyre")
    return {
        "classify": ["classify", model_file, audio],
        "verify": ["verify", model_file, tmp_path / "fw", audio, "--target", "host", "--json"],
        "listen": ["listen", model_file, "--seconds", 1],
        "record": ["record", tmp_path, "--label", "worn", "--group", "a", "--seconds", 1],
    }


@pytest.mark.parametrize("name", ["classify", "listen"])
def test_decisions_are_made_at_the_converted_speed(commands, name):
    rows = table(run(*commands[name], *TEN_METRES_A_SECOND).stdout)
    assert {row["speed"] for row in rows} == {"36"}


def test_record_logs_the_converted_speed(commands, tmp_path):
    run(*commands["record"], *TEN_METRES_A_SECOND)
    (log,) = tmp_path.glob("worn_a_*.csv")
    assert {row["speed_kmh"] for row in table(log.read_text())} == {"36.0"}


def test_verify_compares_at_the_converted_speed(commands):
    done = run(*commands["verify"], *TEN_METRES_A_SECOND, "--cc", f"{needs.program('gcc')} -O0")
    assert json.loads(done.stdout)["statuses"] == {"accepted": 4}  # 10 km/h is out of range


@pytest.mark.parametrize("name", ["classify", "verify", "listen", "record"])
def test_a_unit_that_cannot_be_converted_is_refused(commands, name):
    done = run(*commands[name], "--speed", 900, "--log-unit", "rpm", status=1)
    assert '"rpm" cannot be converted' in done.stderr


def test_verify_takes_a_segment_and_its_speed_from_a_manifest(commands, model_file, tmp_path):
    manifest = tmp_path / "m.csv"
    manifest.write_text("file,speed,start,end\nworn.wav,10,,0.4\nworn.wav,60,0.45,1\n")
    command = "verify", model_file, tmp_path / "fw", manifest, "--target", "host", "--json"
    done = run(*command, "--line", 3, "--cc", f"{needs.program('gcc')} -O0")
    assert json.loads(done.stdout)["statuses"] == {"accepted": 2}
    assert "no recording in line 9" in run(*command, "--line", 9, status=1).stderr
