"""Sounds that a model of real recordings was never trained on."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile

import lvqstream
from tools import real_splits
from tools.markdown import print_table
from tools.trust.targets import Targets

FAINTER_DB, WINDOWS, SPEEDS = 30, 10, 7


def noises(count: int, rate: int) -> dict[str, np.ndarray]:
    """Each with an RMS of 1."""
    white, time_s = np.random.default_rng(0).normal(size=count), np.arange(count) / rate
    spectrum, bins = np.fft.rfft(white), np.arange(count // 2 + 1).clip(min=1)
    sounds = {
        "white": white,
        "pink": np.fft.irfft(spectrum / np.sqrt(bins), count),
        "brown": np.fft.irfft(spectrum / bins, count),
        "hum": sum(np.sin(2 * np.pi * 49.9 * n * time_s) / n for n in (1, 2, 3, 5, 7)),
    }
    return {name: (sound - sound.mean()) / sound.std() for name, sound in sounds.items()}


def report_noise(targets: Targets, data: Path) -> None:
    rows = []
    for name, settings in real_splits.SETTINGS.items():
        recordings = real_splits.recordings(data, name)
        model = lvqstream.train(recordings, settings, jobs=2).model
        quietest = min(soundfile.read(each.path)[0].std() for each in recordings)
        front_end = model.front_end
        count = (WINDOWS * model.window_frames + 1) * front_end.hop
        rows.append([name])
        for kind, sound in noises(count, front_end.sample_rate).items():
            faint = sound * quietest * 10 ** (-FAINTER_DB / 20)
            speeds = np.linspace(*model.speed_range, SPEEDS)
            accepted = sum(lvqstream.Stream(model).push(faint, v).accepted.sum() for v in speeds)
            rows[-1].append(accepted)
            targets.at_most(f"faint {kind} noise accepted, {name}", accepted, 0)
    title = f"Windows accepted, of {WINDOWS * SPEEDS}, {FAINTER_DB} dB under the quietest recording"
    print_table(title, ["Model", "White", "Pink", "Brown", "Hum"], rows)


def report_left_out(targets: Targets, data: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        split = real_splits.by_time(data, "bearing-rig", Path(scratch))
        for label in dict.fromkeys(each.label for each in split.train):
            known = [each for each in split.train if each.label != label]
            model = lvqstream.train(known, split.settings, jobs=2).model
            accepted = {True: [], False: []}
            for result in lvqstream.classify_files(model, split.test):
                accepted[result.recording.label == label].extend(result.decisions.accepted)
            rows.append([label, np.mean(accepted[True]), np.mean(accepted[False])])
    unknown, known = np.mean([row[1:] for row in rows], axis=0)
    rows = [[name, f"{a:.0%}", f"{b:.0%}"] for name, a, b in [*rows, ["Mean", unknown, known]]]
    header = ["Class left out", "Its windows accepted", "Known classes' windows accepted"]
    print_table("bearing-rig, last 40% of each file", header, rows)
    targets.at_most("windows of a class left out", unknown, 0.2)
    targets.at_least("windows of the known classes", known, 0.8)
