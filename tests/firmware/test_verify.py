"""`lvqstream export` and `lvqstream verify` as a user runs them."""

import json
import re
import sys

import numpy as np
import pytest
import soundfile

from firmware_export import export
from firmware_export.render import renamed
from firmware_export.verify import InputSignal, run, verify
from lvqstream import LvqstreamError
from tests import needs
from tests.cli.running import run as lvqstream
from tests.factories import RATE, hum, hum_model
from tests.firmware.drives import changing_drive, pcm, wary_model


def recording(samples, speed=80.0, rate=RATE):
    blocks = np.array_split(samples, 3)
    return InputSignal(rate, len(samples), lambda: blocks, speed)


def on_host(folder, given, model=None, **options):
    return verify(model or hum_model(), folder, given, cc=f"{needs.program('gcc')} -O0", **options)


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    assert count
    path.write_text(text)


@pytest.fixture
def files(tmp_path):
    hum_model().save(tmp_path / "tyre.json")
    soundfile.write(tmp_path / "drive.wav", hum("worn", 5), RATE)
    (tmp_path / "speed.csv").write_text("time_s,speed_kmh\n0,60\n1,65\n2,70\n3,75\n4,130\n")
    return tmp_path


@pytest.mark.emulator
def test_export_then_verify_reports_agreement_and_costs(files, fixed):
    model = hum_model()  # the sizes below are for a gate without a running mean
    model.replace(gate=model.gate.replace(recent_windows=1.0)).save(files / "tyre.json")
    written = lvqstream("export", "tyre.json", "-o", "fw", *["--fixed"] * fixed, cwd=files)
    assert "tyre_model.h" in written.stdout
    assert "not validated on unseen groups" in written.stderr
    arguments = "verify", "tyre.json", "fw", "drive.wav", "--speed", "speed.csv", "--json"
    report = json.loads(lvqstream(*arguments, cwd=files).stdout)
    assert report["target"] == ("cortex-m3" if fixed else "cortex-m4f")
    assert report["statuses"] == {"accepted": 16, "speed_out_of_range": 3}
    assert report["agreement"] == 1
    assert 5_000 < report["instructions_per_frame"] < 40_000
    assert 4_000 < report["flash_bytes"] < 12_000
    assert 1_536 < report["ram_bytes"] < 3_000


def test_the_command_fails_on_an_altered_coefficient_and_says_where(files):
    header, *_ = export(hum_model(), files / "fw", "tyre")
    edit(header, r"(/\* omega\..*\s+{\s+)0.1f", r"\g<1>0.2f")
    arguments = "verify", "tyre.json", "fw", "drive.wav", "--speed", 80, "--target", "host"
    done = lvqstream(*arguments, "--cc", f"{needs.program('gcc')} -O0", cwd=files, status=1)
    assert "bad checksum" in done.stdout
    assert "Mismatch at 0.00 s (distance" in done.stderr
    assert "export into a new one" in done.stderr  # since an edited file is never replaced
    export(hum_model(), files / "new", "tyre")
    assert not on_host(files / "new", recording(pcm(hum("new", 1)))).failures


@pytest.mark.parametrize("table", ["projected", "prototypes_db", "twiddles", "verdict_thresholds"])
def test_one_altered_digit_fails_the_self_test_and_verify(tmp_path, fixed, table):
    header, *_ = export(hum_model(), tmp_path, "tyre", fixed)
    edit(header, rf"(/\* {table}\..*\s+{{\s+-?)(\d)", lambda m: m[1] + "21"[m[2] != "1"])
    report = on_host(tmp_path, recording(pcm(hum("new", 2))))
    assert report.self_test == "bad checksum"
    assert report.failures


@pytest.mark.parametrize(
    "table",
    ["shared_db", "shared", "spread_omega", "spread_points", "whitener", "gap_ends", "gap_owners"],
)
def test_the_checksum_covers_the_gate_the_spread_and_the_shared_terms(tmp_path, table):
    header, *_ = export(wary_model(), tmp_path, "tyre")
    edit(header, rf"(/\* {table}\..*\s+{{\s+-?)(\d)", lambda m: m[1] + "21"[m[2] != "1"])
    report = on_host(tmp_path, recording(pcm(hum("new", 1))), wary_model())
    assert report.self_test == "bad checksum"


# The header, what to replace in it, by what, and whether the self-test must notice too.
FAULTS = {
    "level": ("bands", "return mean_db;", "return mean_db + (mean_db / 1000);", True),
    "shared terms": ("distance", "shared > 0u", "shared > 99u", True),
    "shared residual": ("residual", "shared > 0u", "shared > 99u", False),
    "furthest band": ("decide", "]) > lvq_size", "]) < lvq_size", False),
    "spread": ("distance", "row = 0u; row < block", "row = 1u; row < block", True),
    "spread of flawed frames": ("score", "memory, set, weight", "memory, 0u, weight", False),
    "faint": ("gate", "level_db < settings->faintest_db", "level_db > 0", False),
    "faint at speed": ("gate", "level_db -= lvq_rise_db", "level_db += lvq_rise_db", False),
    "steady": ("gate", "held > recent->windows", "held > 0u", False),
    "unsteady drive": ("accumulate", "cause == LVQ_UNSTEADY", "cause == LVQ_FAINT", False),
    "whitener": ("gate", "residual, count)", "residual, band)", True),
    "gap": ("gate", "? above : below", "? below : above", True),
    "gap's class": ("gate", "== owner", "< 99u", False),
    "bang": ("gate", "if (decision->novelty > limit)", "if (false)", False),
    "forgetting": ("gate", "weight = settings->recent_weight;", "", False),
    "correlation": ("gate", "LVQ_ONE, lvq_correlation(settings, growth)", "LVQ_ONE, LVQ_ONE", True),
    "weight by speed": ("gate", "fast_weight, along", "fast_weight, 0", True),
    "scatter": ("gate", "(recent->noise_share / (lvq_real)4)", "0", True),
    "scatter's memory": ("gate", "((lvq_wide)6)", "((lvq_wide)5)", False),
    "scatter's limit": ("gate", "->scatter_limit", "->scatter_limit * 2", False),
    "bang in the scatter": ("gate", "decision.novelty <= settings->window_limit", "running", False),
    "scattered drive": ("accumulate", "cause == LVQ_SCATTERED", "cause == LVQ_FAINT", False),
    "recent limit": ("gate", "> settings->recent_limit", "> settings->window_limit", False),
    "loudness's slope": ("gate", "(lvq_real)128", "(lvq_real)100", True),
    "gain knob": ("gate", "(lvq_wide)3 *", "(lvq_wide)30 *", False),
    "loudness limit": ("gate", "cause = LVQ_LOUDNESS", "cause = LVQ_SHIFTED", False),
    "exp": ("vector", "n < 5u", "n < 4u", True),
    "outlier": ("reliability", "own = outlying +", "own =", True),
    "lapse": ("reliability", "settings->lapse)", "0)", True),
    "ageing": ("accumulate", "dilutes && !lvq_was_judged(status)", "dilutes && false", False),
    "standing": ("accumulate", "speed < settings->min_speed", "false", False),
    "familiar share": ("verdict", "settings->familiar_share", "0", False),
    "least windows": ("verdict", "settings->least_windows", "0", False),
    "reason": ("verdict", "most = counts[reasons[i]].total;", "", False),
    "verdict's probability": ("verdict", "settings->verdict_lapse", "0", True),
}


# Both arithmetics share this source, and fixed point has the wider tolerances.
@pytest.mark.parametrize(
    ("fault", "fixed"),
    [(fault, True) for fault in FAULTS] + [(fault, False) for fault in ("spread", "gap", "ageing")],
)
def test_a_fault_in_any_stage_fails_verify(tmp_path, fixed, fault):
    stage, right, wrong, at_power_on = FAULTS[fault]
    export(wary_model(), tmp_path, "tyre", fixed)
    right, wrong = (renamed(text, fixed=fixed) for text in (right, wrong))
    edit(tmp_path / renamed(f"lvq_{stage}.h", fixed=fixed), re.escape(right), wrong)
    report = on_host(tmp_path, recording(*changing_drive()), wary_model())
    assert report.comparison.mismatching
    assert report.self_test == "bad answer" or not at_power_on


def test_an_edit_that_no_decision_shows_is_still_mentioned(tmp_path):
    header, *_ = export(hum_model(), tmp_path, "tyre")
    given, said = recording(pcm(hum("new", 1))), []
    on_host(tmp_path, given, say=said.append)
    assert said == []
    edit(header, "TYRE_CLASS_NEW 0", "TYRE_CLASS_NEW 2")
    on_host(tmp_path, given, say=said.append)
    assert "tyre_model.h has been edited" in said[0]


def test_a_missing_extra_is_installed_from_the_projects_folder(tmp_path, monkeypatch):
    export(hum_model(), tmp_path, "tyre")
    monkeypatch.setitem(sys.modules, "ziglang", None)
    with pytest.raises(LvqstreamError, match=re.escape('folder, run pip install ".[verify]"')):
        verify(hum_model(), tmp_path, recording(pcm(hum("new", 1))), target="host")


def test_the_next_command_can_be_pasted(files):
    written = lvqstream("export", "tyre.json", "-o", "my firmware", cwd=files)
    assert "verify tyre.json 'my firmware' AUDIO" in written.stderr


def test_altered_arithmetic_fails_the_known_answers(tmp_path, fixed):
    export(hum_model(), tmp_path, "tyre", fixed)
    edit(next(tmp_path.glob("lvq*_fft.h")), r"z\.im - z\.re", "z.re - z.im")
    report = on_host(tmp_path, recording(pcm(hum("new", 2))))
    assert report.self_test == "bad answer"
    assert report.comparison.mismatching == report.comparison.windows


def test_altered_logic_that_the_self_test_misses_still_fails(tmp_path):
    export(hum_model(), tmp_path, "tyre")
    edit(tmp_path / "lvq_frames.h", "LVQ_HOLD_S 3u", "LVQ_HOLD_S 4u")
    report = on_host(tmp_path, recording(pcm(hum("new", 6)), (np.zeros(1), np.full(1, 80.0))))
    assert report.self_test == "passed"
    assert report.comparison.agreement < 0.9
    assert "differ by more than rounding" in report.failures[0]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (recording(hum("new", 0.1)), "shorter than half a window"),
        (recording(np.empty(0, np.float32)), "shorter than half a window"),
        (recording(hum("new", 2), np.nan), "all are no_speed"),
        (recording(hum("new", 2), 5.0), "all are speed_out_of_range"),
        (recording(hum("new", 2) * 0), "all are silent"),
        (recording(0.5 * np.sin(np.arange(16000) * np.pi / 4)), "only rounding noise"),
    ],
)
def test_audio_that_tests_nothing_does_not_pass(tmp_path, given, reason):
    export(hum_model(), tmp_path, "tyre")
    (failure,) = on_host(tmp_path, given).failures
    assert failure.startswith("nothing was verified")
    assert reason in failure


def test_float_audio_at_another_rate_with_gaps_and_past_full_scale_is_compared(tmp_path, fixed):
    export(hum_model(), tmp_path, "tyre", fixed)
    samples, said = 300 * hum("worn", 3, rate=22050), []
    samples[30_000], samples[50_000] = np.nan, np.inf
    report = on_host(tmp_path, recording(samples, rate=22050), say=said.append)
    assert (report.failures, report.comparison.agreement) == ([], 1)
    assert report.statuses == {"accepted": 10, "dropout": 2}
    assert "passes full scale" in said[0]
    assert "22050 Hz" in said[1]


@pytest.mark.emulator
def test_the_emulator_announces_its_cap_and_seconds_overrides_it(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "EMULATED_SAMPLES", RATE)
    export(hum_model(), tmp_path, "tyre")
    given, said, cc = recording(pcm(hum("new", 4))), [], needs.program("arm-none-eabi-gcc")
    report = verify(hum_model(), tmp_path, given, cc=cc, say=said.append)
    assert (report.target, report.seconds) == ("cortex-m4f", 1)
    assert said[0].startswith("Emulating the first 1 s of 4 s")
    assert verify(hum_model(), tmp_path, given, cc=cc, seconds=3).seconds == 3


def test_the_right_export_is_found_among_several(tmp_path):
    given, other = recording(pcm(hum("new", 1))), hum_model(window_frames=4)
    with pytest.raises(LvqstreamError, match="holds no exported model"):
        on_host(tmp_path, given)
    export(other, tmp_path, "other")
    with pytest.raises(LvqstreamError, match=r"other_model\.h came from another model"):
        on_host(tmp_path, given)
    export(hum_model(), tmp_path, "front")
    assert on_host(tmp_path, given).name == "front"
    export(hum_model(), tmp_path, "rear", fixed=True)
    with pytest.raises(LvqstreamError, match="choose with --name front or --name rear"):
        on_host(tmp_path, given)
    assert on_host(tmp_path, given, name="Rear").fixed


def test_a_folder_or_compiler_that_does_not_work_is_named(tmp_path):
    export(hum_model(), tmp_path, "tyre")
    given = recording(pcm(hum("new", 1)))
    with pytest.raises(LvqstreamError, match='cannot run the compiler "no-such-cc"'):
        verify(hum_model(), tmp_path, given, cc="no-such-cc")
    (tmp_path / "lvq_fft.h").unlink()
    with pytest.raises(LvqstreamError, match=r"(?s)does not compile.*lvq_fft\.h"):
        on_host(tmp_path, given)


@pytest.mark.emulator
def test_verify_compiles_without_a_writable_home(tmp_path, monkeypatch):
    (tmp_path / "home").touch()  # a file stops root too, which permissions would not
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    export(hum_model(), tmp_path / "c")
    given = recording(pcm(hum("worn", 1)))
    assert verify(hum_model(), tmp_path / "c", given, target="cortex-m4f").comparison.agreement == 1
