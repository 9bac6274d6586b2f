"""A model that decimates, through everything that takes a model."""

import numpy as np
import pytest
import soundfile
import soxr
from matplotlib.figure import Figure

import lvqstream
from lvqstream import Settings, Stream
from lvqstream.report.drive.plots import plot_spectrogram
from lvqstream.sources.audio import open_audio
from tests.cli.running import run
from tests.factories import LABELS, RATE
from tests.recordings import record, whine, write_manifest
from tests.study.test_adaptation import colour_db, other_car, verdicts

FAST = 4 * RATE
SETTINGS = {"bands": 24, "high_hz": 2800, "degree": 2}


def trained(folder, rate, *, resample, **settings):
    """On the usual whines, resampled to `rate` or else played at it."""
    rows = record(folder)
    for row in rows:
        samples, _ = soundfile.read(folder / row["file"])
        played = soxr.resample(samples, RATE, rate) if resample else samples
        soundfile.write(folder / row["file"], played, rate)
    return lvqstream.train(write_manifest(folder / "m.csv", rows), Settings(**settings)).model


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decimating")
    trained(folder, FAST, resample=True, window_s=0.25, **SETTINGS).save(folder / "model.json")
    return folder / "model.json"


def worn(rate):
    return soxr.resample(whine(2, 70, 2, np.random.default_rng(5)), RATE, rate)


@pytest.mark.parametrize(
    ("rate", "decimations"),
    [(51200, [4, 4, 2, 1]), (48000, [4, 4, 2, 1]), (44100, [4, 4, 2, 1]), (16000, [1, 1, 1])],
)
def test_each_candidate_decimates_as_far_as_its_bands_allow(rate, decimations):
    assert [each.decimation for each in Settings().front_ends(rate)] == decimations


@pytest.mark.parametrize(("frame", "decimation"), [(64, 1), (128, 2), (256, 4)])
def test_no_transform_gets_shorter_than_64(frame, decimation):
    front_ends = Settings(frame=frame, high_hz=4000).front_ends(48000)
    assert {each.decimation for each in front_ends} == {decimation}


def test_a_sensor_at_100_hz_is_decimated_too(tmp_path):
    settings = SETTINGS | {"high_hz": 18, "frame": 128, "window_s": 20}
    model = trained(tmp_path, 100, resample=False, **settings)
    stream = Stream(model)
    stream.push(whine(0, 70, 2, np.random.default_rng(5)), 70)
    assert (model.front_end.decimation, stream.verdict.nearest) == (2, LABELS[0])


@pytest.mark.parametrize("rate", [FAST, 16000, 44100, 51200])
def test_audio_at_any_rate_gets_its_verdict_and_keeps_its_faults(path, rate):
    stream, samples = Stream(lvqstream.load(path), sample_rate=rate), worn(rate)
    stream.push(samples, 70)
    assert stream.verdict.label == LABELS[2]
    samples[rate // 8] = np.nan
    samples[rate : rate + rate // 2] = np.resize([1, -1], rate // 2)  # the filters remove this
    stream.reset()
    statuses = stream.push(samples, 70).status
    assert (statuses[0], statuses[4]) == ("dropout", "clipped")


def test_a_loud_whistle_that_would_fold_into_the_bands_changes_no_decision(path):
    model, samples = lvqstream.load(path), worn(FAST)
    whistle = 0.2 * np.sin(2 * np.pi * (FAST / 4 - 2000) / FAST * np.arange(len(samples)))
    clean, mixed = (Stream(model).push(each, 70) for each in (samples, samples + whistle))
    np.testing.assert_allclose(mixed.distances, clean.distances, rtol=0.01)


def test_inspect_names_the_factor(path):
    assert "decimated by 4" in run("inspect", path).stdout


def test_adapt_and_calibrate_keep_the_front_end(path, tmp_path):
    model = lvqstream.load(path)
    adapted = lvqstream.adapt(model, other_car(tmp_path))
    true_db = colour_db(model.front_end.centres_hz)
    np.testing.assert_allclose(adapted.correction_db, true_db - true_db.mean(), atol=0.5)
    manifest = write_manifest(tmp_path / "more.csv", record(tmp_path, seed=1))
    run("calibrate", path, manifest, "-o", tmp_path / "new.json")
    calibrated = lvqstream.load(tmp_path / "new.json")
    assert adapted.model.front_end.decimation == calibrated.front_end.decimation == 4
    assert all(row.label == verdict.nearest for row, verdict in verdicts(calibrated, manifest))


def test_the_spectrogram_shows_the_levels_that_it_would_without_decimation(path):
    model, audio = lvqstream.load(path), open_audio(next(path.parent.glob("*.wav")))
    plain = model.replace(front_end=model.front_end.replace(decimation=1))
    drawn = [plot_spectrogram(Figure().subplots(), each, audio) for each in (model, plain)]
    ours, expected = (mesh.get_array().mean(axis=1) for mesh in drawn)
    np.testing.assert_allclose(ours, expected, atol=0.1)
