"""A reference that is taken on the chip."""

import json
import re
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

from firmware_export import export
from firmware_export.layout.image import Image
from firmware_export.render import renamed
from firmware_export.verify.comparison.compare import compare
from firmware_export.verify.probe import REFERENCE_RESULTS, Command
from firmware_export.verify.side_by_side import SideBySide
from lvqstream import LvqstreamError, status
from lvqstream.stream.reference import REFUSALS, Reference, ReferenceStage, refusal
from tests import needs
from tests.cli.running import run as lvqstream
from tests.factories import RATE
from tests.firmware.continua import depth_shaped_model
from tests.firmware.drives import pcm, tyre_shaped_model
from tests.firmware.makes import NEW, WORN, following_model, rolling
from tests.firmware.test_ecu import Car
from tests.firmware.test_load import sealed
from tests.firmware.test_targets import ARM_GCC, COMPILERS, chip_for, footprint
from tests.firmware.test_verify import edit, on_host, recording
from tests.firmware.workshop import POWERPC, WARNINGS, shell

OTHER, LEARNING = 0.35, len(status.CAUSES)
KINDS = pytest.mark.parametrize("kind", NEW)
CLASSES = following_model("classes")


@pytest.fixture
def chip(workshop, fixed):
    @contextmanager
    def powered_on(model=CLASSES, saved=None, hours=0, **build):
        with workshop.probe(model, fixed, reference=True, **build) as probe:
            assert saved is None or probe.restore(saved, hours) == "restored"
            assert probe.self_test() == "passed"
            yield probe

    return powered_on


def play(probe, model, drive, hearing=()):
    """Through the C and through Python. It leaves the drive open."""
    samples, speed = drive
    both = SideBySide(model, probe, speed, hearing=hearing)
    both.push(samples, np.zeros(len(samples), bool))
    return both


def take(probe, model, drive, state):
    """What the C returns, and what Python has heard."""
    stage = ReferenceStage(model, state)
    assert probe.begin_reference(state)
    play(probe, model, drive, [stage])
    return probe.finish_reference(), stage.heard


def fitted(kind="classes", make=OTHER, seconds=14, **options):
    return rolling(kind, NEW[kind], seconds, make=make, **options)


def with_reference(chip, **build):
    """The saved bytes of a wheel that has a reference and a verdict."""
    with chip(**build) as probe:
        assert take(probe, CLASSES, fitted(), 0)[0] == "taken"
        play(probe, CLASSES, fitted(seconds=5, seed=1))
        assert probe.answers.verdict_index[-1] == 0
        return probe.save()


def bangs(drive, *spans_s):
    samples, log = drive
    times_s = np.arange(len(samples)) / RATE
    during = sum((times_s >= start) & (times_s < end) for start, end in spans_s)
    whistles = sum(np.sin(times_s * RATE * angle) for angle in (0.4, 1.1, 1.7, 2.4))
    return pcm(samples / 32768 + 0.15 * during * whistles), log


@KINDS
def test_once_it_is_taken_the_chip_decides_as_python_does_with_its_own(chip, fixed, kind):
    model, worn = following_model(kind), rolling(kind, WORN[kind], 12, make=OTHER, seed=2)
    with chip(model) as probe:
        play(probe, model, worn)
        before = probe.answers
        result, heard = take(probe, model, bangs(fitted(kind), (0, 0.5), (7, 7.6)), NEW[kind])
        assert (result, heard.odd > 3) == ("taken", True)
        reference, own, first = Reference.of(model, [heard]), probe.reference(), len(probe.words)
        python = play(probe, reference.applied(model), worn).finish()
    np.testing.assert_allclose(own.offset, reference.offset, atol=2e-3)
    assert own.window_growth == pytest.approx(reference.window_growth, rel=1e-3)
    c = type(before)._make(each[first:] for each in probe.answers)
    for name in ("status_code", "cause_code", "nearest_index", "verdict_index"):
        np.testing.assert_array_equal(getattr(c, name), getattr(python.decisions, name), name)
    numbers = "novelty", "recent_novelty", "scatter", "reliability", "verdict_margin"
    for name in (*numbers, *["low", "high", "verdict_low", "verdict_high"] * (kind == "values")):
        expected = getattr(python.decisions, name)
        given = np.isfinite(expected)
        np.testing.assert_allclose(getattr(c, name)[given], expected[given], 2e-3, 2e-3, True, name)
    labels = {"values": (-1, 0), "baseline": (1, 1)}.get(kind, (-1, 2))
    assert (before.verdict_index[-1], c.verdict_index[-1]) == labels
    assert c.verdict_windows[0] == pytest.approx(1, abs=1e-3)  # the earlier evidence has gone


def refused(kind):
    """For each reason, drives that are said to be of new specimens."""
    samples, (times_s, speeds) = fitted(kind)
    ripple = samples / 32768
    for _ in range(5):
        ripple = ripple + 0.9 * np.roll(ripple, 7)
    steady = rolling(kind, NEW[kind], 14, make=OTHER, swing=0)[0] / 32768
    deaf = pcm(steady * np.interp(np.arange(len(steady)) / RATE, times_s, speeds) / 70)
    return {
        "too_short": [fitted(kind, seconds=9), (samples // 100, (times_s, speeds)), (samples, 9.0)],
        "contradicted": [rolling(kind, WORN[kind], 14, make=0.1)],
        "too_different": [(pcm(ripple / 4), (times_s, speeds))],
        "one_speed": [fitted(kind, swing=3)],
        "unsteady": [
            (deaf, (times_s, speeds)),
            bangs(fitted(kind), *((start, start + 1) for start in range(3, 14, 2)), (12, 13)),
        ],
    }


@pytest.mark.parametrize("kind", ["classes", "values"])
def test_it_is_refused_for_pythons_reasons_and_that_loses_nothing(chip, kind):
    model = following_model(kind)
    assert tuple(refused(kind)) == REFUSALS
    with chip(model) as probe:
        assert take(probe, model, fitted(kind), NEW[kind])[0] == "taken"
        play(probe, model, fitted(kind, seconds=3))
        saved = probe.save()
        for reason, drives in refused(kind).items():
            for drive in drives:
                result, heard = take(probe, model, drive, NEW[kind])
                assert (result, refusal(model, [heard]).name) == (reason, reason)
                assert probe.save() == saved
        assert probe.finish_reference() == "not_begun"


def test_nothing_is_answered_while_it_is_taken_and_a_power_cut_leaves_the_old_one(chip):
    saved, outlooks = with_reference(chip), []
    samples, log = rolling("classes", 1, 14, make=-OTHER)
    with chip(saved=saved) as probe:
        assert probe.begin_reference(1)
        both = play(probe, CLASSES, (samples[:0], log))
        for second in np.split(samples, 14):
            both.push(second, np.zeros(RATE, bool))
            assert probe.save() == saved
            outlooks.append(probe.progress())
        assert probe.self_test() == "passed"
        assert probe.finish_reference() == "taken"
        assert probe.save() != saved
    c = probe.answers
    assert (set(c.status_code), set(c.cause_code)) == ({status.UNFAMILIAR}, {LEARNING})
    assert {*c.label_index, *c.verdict_index, *c.verdict_nearest} == {-1}
    assert set(c.verdict_reason) == {status.UNFAMILIAR}
    assert outlooks[4] == (True, "too_short", 19, 0)
    assert outlooks[-1] == (True, "taken", 54, 0)


@pytest.mark.parametrize("swapped", [False, True])
def test_after_a_cancel_the_old_evidence_counts_once_the_drive_agrees(chip, swapped):
    with chip(saved=with_reference(chip)) as probe:
        old = probe.reference()
        assert probe.begin_reference(2)
        play(probe, CLASSES, rolling("classes", 2, 3))
        probe.send(Command.CANCEL_REFERENCE)
        assert probe.progress() == (True, "not_begun", 0, 0)
        first = len(probe.words)
        play(probe, CLASSES, rolling("classes", 2 * swapped, 2, make=OTHER))
        assert probe.reference().offset.tolist() == old.offset.tolist()
    c = probe.answers
    assert (c.verdict_index[first], c.verdict_index[-1]) == (-1, 2 * swapped)
    assert (c.verdict_windows[-1] > 20) == (not swapped)


def test_evidence_that_the_present_drive_contradicts_does_not_come_back(chip):
    with chip(saved=with_reference(chip)) as probe:
        play(probe, CLASSES, rolling("classes", 2, 3, make=OTHER))
        of_worn = probe.save()
        assert take(probe, CLASSES, fitted(seconds=2), 0)[0] == "too_short"
        assert probe.save() == of_worn


def test_a_forgotten_reference_leaves_the_model_as_exported(workshop, chip, fixed):
    with chip(saved=with_reference(chip)) as probe, workshop.probe(CLASSES, fixed) as plain:
        probe.send(Command.FORGET_REFERENCE)
        for each in (probe, plain):
            play(each, CLASSES, fitted(make=0.1, seconds=4))
        assert (probe.reference(), probe.save()) == (None, plain.save())
    assert probe.words.tolist() == plain.words.tolist()


def test_it_outlasts_any_time_off_and_a_reset_which_cancels_one_being_taken(chip):
    saved = with_reference(chip)
    with chip(saved=saved) as fresh, chip(saved=saved, hours=2**32 - 1) as late:
        assert late.begin_reference(0)
        late.send(Command.RESET)
        assert late.finish_reference() == "not_begun"
        for each in (fresh, late):
            play(each, CLASSES, fitted(seconds=3))
    assert late.answers.novelty.tolist() == fresh.answers.novelty.tolist()
    assert late.answers.verdict_windows[-1] < 12 < 25 < fresh.answers.verdict_windows[-1]


def test_bytes_that_a_power_cut_left_half_written_change_nothing(chip):
    old = with_reference(chip)
    with chip(saved=old) as probe:
        assert take(probe, CLASSES, fitted(make=-OTHER), 0)[0] == "taken"
        new = probe.save()
        probe.send(Command.FORGET_REFERENCE)
        plain = probe.save()
        assert probe.restore(old) == "restored"
        for written in (new, plain):
            for size in range(len(written)):
                for rest in (old, b"\xff" * len(old), b""):
                    torn = written[:size] + rest[size:]
                    assert probe.restore(torn) == ("restored" if torn == old else "damaged")
        assert probe.save() == old
        assert probe.restore(plain + old[len(plain) :]) == "restored"  # over a longer one
        assert probe.reference() is None


def test_firmware_without_references_neither_gives_nor_takes_the_evidence_of_one(
    workshop, chip, fixed
):
    with workshop.probe(CLASSES, fixed) as plain, chip(saved=with_reference(chip)) as probe:
        assert plain.restore(probe.save()) == "damaged"
        play(plain, CLASSES, fitted(make=0, seconds=3))
        assert probe.restore(plain.save()) == "restored"
        assert probe.save() == plain.save()


def test_a_state_that_the_model_does_not_know_begins_nothing(chip):
    wrong = {"classes": [-1, 3, 2**31 - 1], "values": [0.25, 8.75, 1e9, -1e9, np.nan]}
    for kind, states in wrong.items():
        with chip(following_model(kind)) as probe:
            assert not any(probe.begin_reference(state) for state in states)
            assert probe.progress().outlook == "not_begun"
            assert probe.begin_reference(8.65 if kind == "values" else 2)


def test_an_update_keeps_it_only_with_the_same_prototypes_and_room_for_it(chip, fixed):
    saved = with_reference(chip)
    assert with_reference(chip, built_in=CLASSES) == saved
    stricter = CLASSES.replace(reject=CLASSES.reject.replace(thresholds=[0.9] * 3))
    other = CLASSES.replace(codebook=CLASSES.codebook.replace(omega=CLASSES.codebook.omega * 2))
    for model, reference, kept in [(stricter, 1, True), (CLASSES, 0, False), (other, 1, False)]:
        with chip(saved=saved, built_in=CLASSES) as probe:
            assert probe.begin_reference(0)
            assert probe.load(Image(model, fixed=fixed, reference=reference).content) == "loaded"
            assert probe.progress()[:2] == (kept, "not_begun")
            assert (probe.save() == saved) == kept
            play(probe, CLASSES, fitted(seconds=0.3))
            assert probe.begin_reference(0) == reference
        assert kept or probe.answers.verdict_windows[-1] < 1.1


@KINDS
def test_no_saved_reference_with_a_right_checksum_overflows(chip, fixed, kind):
    rng, model, restored = np.random.default_rng(0), following_model(kind), 0
    with chip(model) as probe:
        start, one = probe.save()[:-4], 2**30 if fixed else 1
        for _ in range(40):
            offsets = rng.choice([-1, 0, 1], model.n_gated) * (2**31 - 1 if fixed else 3e38)
            numbers = np.append(rng.choice([0, 0, one, one, -one], 2), offsets)
            content = sealed(start + numbers.astype("i4" if fixed else "f4").tobytes() + bytes(4))
            restored += probe.restore(content) == "restored"
            probe.push(pcm(rng.choice([-0.999, 0.999], 49 * 128) * rng.choice([1e-3, 0.9])), 80.0)
    assert 10 < restored < 40
    assert np.isfinite(probe.answers.recent_novelty).all()


def test_an_interval_may_grow_beyond_the_span_of_the_exported_one(chip, fixed):
    model = following_model("values")
    variances = model.verdict.variances.replace(window=6000.0)
    model = model.replace(verdict=model.verdict.replace(variances=variances))
    with chip(model) as probe:
        take(probe, model, fitted("values"), NEW["values"])
        moved, saved = probe.reference().applied(model), probe.save()
    with chip(model, saved) as probe:
        python = play(probe, moved, rolling("values", 1.1, 4, make=OTHER)).finish()
    found = compare(moved, python, probe.answers, fixed=fixed, exported=model)
    assert found.mismatching == 0, found.examples
    assert moved.quantity.drive.high_width > 11
    too_wide = model.verdict.replace(variances=variances.replace(window=1e5))
    with pytest.raises(LvqstreamError, match="widen this model's answers over 16 times"):
        Image(model.replace(verdict=too_wide), fixed=fixed, reference=True)


# The kind, the header, what to replace in it, and by what.
FAULTS = {
    "shrinkage": ("classes", "reference", "LVQ_ONE - lvq_times(root, root));", "LVQ_ONE);"),
    "class residuals": ("classes", "reference", "usual_rows > 0u", "usual_rows > 9u"),
    "bangs": ("classes", "hear", "odd && (", "false && ("),
    "gate's growth": ("classes", "moved", "fraction(between, total)", "one_over(3u)"),
    "weights": ("classes", "gate", "return lvq_is_moved(stream)", "return false"),
    "window's odds": ("classes", "reliability", "growth->window", "growth->drive"),
    "drive's odds": ("classes", "classes", "growth->drive", "growth->window"),
    "orders": ("envelope", "score", "lvq_orders(model).size,", "0u,"),
    "bias": ("values", "values", "place + (bias", "place - (bias"),
    "interval": ("values", "reading", "of_drive, growth->drive", "of_drive, growth->window"),
}


@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_verify_fails_on_a_fault_in_the_reference(tmp_path, fault):
    kind, stage, right, wrong = FAULTS.get(fault, ("values", "reference", "", ""))
    export(following_model(kind), tmp_path, "tyre", True, reference=True)
    right, wrong = (renamed(text, fixed=True) for text in (right, wrong))
    edit(tmp_path / f"lvqi_{stage}.h", re.escape(right), wrong)
    drive, known = bangs(fitted(kind, 0.2), (7, 7.6)), "7.6" if kind == "values" else "new"
    report = on_host(tmp_path, recording(*drive), following_model(kind), known=known)
    assert report.comparison.mismatching == 0
    assert bool(report.failures) == bool(fault)
    assert fault or report.reference.comparison.tested > 50


def test_the_commands_export_it_and_say_what_became_of_it(tmp_path):
    CLASSES.save(tmp_path / "tyre.json")
    samples, log = fitted(make=0.1)
    soundfile.write(tmp_path / "drive.wav", samples, RATE)
    np.savetxt(
        tmp_path / "speed.csv", np.c_[log], "%g", ",", header="time_s,speed_kmh", comments=""
    )
    verify = "verify", "tyre.json", "fw", "drive.wav", "--speed", "speed.csv"
    verify += "--cc", f"{needs.program('gcc')} -O0"
    lvqstream("export", "tyre.json", "-o", "fw", cwd=tmp_path)
    assert "with --reference" in lvqstream(*verify, "--known", "new", cwd=tmp_path, status=1).stderr
    lvqstream("export", "tyre.json", "-o", "fw", "--reference", cwd=tmp_path)
    report = json.loads(lvqstream(*verify, "--json", "--bin", "fw/tyre.bin", cwd=tmp_path).stdout)
    assert report["reference"] == {
        "result": "taken",
        "windows": 55,
        "agreement": 1,
        "mismatches": 0,
    }
    printed = lvqstream(*verify, "--known", "worn", cwd=tmp_path).stdout
    assert "contradicted, from 55 windows; as in Python" in printed
    assert "half-worn" in lvqstream(*verify, "--known", "bald", cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "clang++ -x c++"])
def test_the_notes_calls_compile_beside_a_model_without_one(tmp_path, compiler):
    note = export(following_model("values"), tmp_path, "tyre", reference=True)[2].read_text()
    export(CLASSES, tmp_path, "plain")
    calls = re.search(r"^    tyre_begin_reference.*?}$", note, re.MULTILINE | re.DOTALL)[0]
    (tmp_path / "main.c").write_text(
        f"""#include <stdio.h>
        #include "tyre_model.h"
        #include "plain_model.h"
        int main(void) {{
            static tyre_state wheel; plain_state plain;
            tyre_init(&wheel, 8000u); plain_init(&plain, 8000u);
            {calls}
            for (int i = 0; i < 7; i++)
                printf("%s ", lvq_reference_result_name((lvq_reference_result)i));
            return (int)plain_self_test(&plain);
        }}\n"""
    )
    defines = "-DTYRE_DEFINE_MODEL", "-DPLAIN_DEFINE_MODEL"
    shell(*compiler.split(), *WARNINGS.split(), *defines, "main.c", "-o", "ecu", cwd=tmp_path)
    assert tuple(shell(tmp_path / "ecu").split()) == REFERENCE_RESULTS
    (tmp_path / "main.c").write_text('#include "plain_model.h"\n#include "tyre_model.h"\n')
    with pytest.raises(AssertionError, match="define TYRE_DEFINE_MODEL in another file"):
        shell("gcc", "-fsyntax-only", *defines, "main.c", cwd=tmp_path)


@pytest.mark.emulator
@KINDS
def test_every_target_takes_it_to_the_same_bits(chip, fixed, kind):
    model, bits = following_model(kind), []
    chips = [{"target": chip_for(fixed), "cc": cc} for cc in (None, ARM_GCC)]
    for build in [{}, {"cc": POWERPC, "built_in": model}, *chips]:
        with chip(model, **build) as probe:
            assert take(probe, model, fitted(kind, seconds=11), NEW[kind])[0] == "taken"
            play(probe, model, rolling(kind, WORN[kind], 3, make=OTHER))
            bits.append((probe.reference().offset.tolist(), probe.words.tolist()))
    assert bits == [bits[0]] * 4


@pytest.mark.emulator
@COMPILERS
@pytest.mark.parametrize("shape", [tyre_shaped_model, depth_shaped_model])
def test_it_adds_no_more_than_its_budgets(workshop, fixed, cc, shape):
    model = shape()
    model = model if model.quantity else model.replace(class_residuals=np.ones((3, 32)))
    without, with_it = (
        footprint(workshop, model, fixed, cc, reference=each, saves=True) for each in (False, True)
    )
    assert 0 < with_it.flash_bytes - without.flash_bytes <= 2_000
    assert 384 < with_it.ram_bytes - without.ram_bytes <= 500
    assert with_it.instructions_per_frame <= (60_000 if fixed else 35_000)


@pytest.mark.emulator
def test_the_four_wheel_example_takes_one_and_survives_power_cuts_while_it_saves(tmp_path, fixed):
    car = Car(tmp_path, following_model("values"), fixed, reference=True)
    first, second = tmp_path / "wheel0.saved", tmp_path / "wheel4.saved"

    def drive(state, seconds):
        samples, log = rolling("values", state, seconds, make=OTHER)
        printed = car.drive(np.tile(samples, (4, 1)).T, np.c_[log].round(2))
        return printed, [float(each) for each in re.findall(r", (\S+) mm", printed)]

    assert drive(4, 4)[1] == []
    (tmp_path / "fitted.txt").write_text("7.6\n")
    assert drive(7.6, 14)[0].count("reference taken") == 4
    (tmp_path / "fitted.txt").unlink()
    for torn in (first, second, first):
        torn.write_bytes(torn.read_bytes()[:60])
        assert drive(4, 4)[1] == pytest.approx([4] * 4, abs=0.7)
        assert first.read_bytes() == second.read_bytes()
