"""The five real sets with whole groups held out, beside three other classifiers."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import lvqstream
from lvqstream.model import FrontEnd
from lvqstream.status import has_good_input, was_judged
from lvqstream.study.corpus.corpus import Corpus, Rows
from lvqstream.study.corpus.features import read_all_features
from lvqstream.study.corpus.folds import full_spans
from tools import real_splits
from tools.markdown import print_table
from tools.real_splits import RealSplit
from tools.trust.targets import Targets

# What `own_scores` gives with the code of version 0.1.0, on the reported splits.
EARLIER_ACCURACY = {
    "bearing-rig": 94.3,
    "motor-microphone": 88.8,
    "robot-terrain": 58.0,
    "bearing-specimens": 36.6,
    "bearing-life": 57.0,
}
FIXED_FOLDS = ("motor-microphone", "bearing-rig")  # no seed changes them


class Fold(NamedTuple):
    accuracies: list[float]  # balanced: lvqstream's, then the peers'
    gains: np.ndarray  # of each judged window


def balanced(truth: Sequence, answers: Sequence) -> float:
    return recall_score(truth, answers, labels=np.unique(truth), average="macro")


def own_scores(model: lvqstream.Model, split: RealSplit) -> tuple[float, np.ndarray]:
    truth, answers, gains = [], [], []
    for result in lvqstream.classify_files(model, split.test):
        decisions, label = result.decisions, result.recording.label
        answers.extend(decisions.nearest[has_good_input(decisions.status_code)])
        truth += [label] * (len(answers) - len(truth))
        gain = np.where(decisions.accepted, np.where(decisions.nearest == label, 1, -15), -3)
        gains.extend(gain[was_judged(decisions.status_code)])
    return balanced(truth, answers), np.array(gains)


def window_means(model: lvqstream.Model, recordings: list) -> Rows:
    """In 64 bands of equal width, up to the edge that `train` chose."""
    chosen = model.front_end
    front_end = FrontEnd.design(chosen.sample_rate, frame=chosen.frame, high_hz=chosen.edges_hz[-1])
    options = lvqstream.SpeedOptions(model.speed_unit)
    [features] = read_all_features(recordings, model.labels, [front_end], options, model.min_speed)
    return Corpus.of(model, features).rows(full_spans(features), model.window_frames)


def one_fold(split: RealSplit) -> Fold:
    model = lvqstream.train(split.train, split.settings).model
    accuracy, gains = own_scores(model, split)
    train, test = window_means(model, split.train), window_means(model, split.test)
    priors = np.full(len(model.labels), 1 / len(model.labels))
    peers = [
        LinearDiscriminantAnalysis("lsqr", "auto", priors),
        RandomForestClassifier(class_weight="balanced", random_state=0),
        make_pipeline(StandardScaler(), SVC(class_weight="balanced")),
    ]
    fitted = (peer.fit(train.with_speed, train.truth) for peer in peers)
    return Fold(
        [accuracy, *(balanced(test.truth, f.predict(test.with_speed)) for f in fitted)], gains
    )


def report(targets: Targets, data: Path, seeds: Sequence[int]) -> None:
    rows, means = [], []
    for name in real_splits.SETTINGS:
        with ProcessPoolExecutor(2) as pool:
            runs = [
                pool.map(one_fold, real_splits.group_folds(data, name, seed))
                for seed in (seeds[:1] if name in FIXED_FOLDS else seeds)
            ]
            runs = [list(folds) for folds in runs]
        ours, *peers = 100 * np.mean([fold.accuracies for run in runs for fold in run], axis=0)
        means.append([ours, EARLIER_ACCURACY[name], *peers])
        by_run = [np.concatenate([fold.gains for fold in run]) for run in runs]
        gains, lowest = np.concatenate(by_run), min(each.mean() for each in by_run)
        answered = gains != -3
        wrong = f"{np.mean(gains[answered] < 0):.0%}" if answered.any() else "–"
        rows.append([name, *_cells(means[-1]), f"{answered.mean():.0%}", wrong])
        rows[-1] += [f"{gains.mean():.2f}", f"{lowest:.2f}"]
        targets.at_least(f"mean P on {name}", np.mean([each.mean() for each in by_run]), -3.1)
        targets.at_least(f"lowest P on {name}", lowest, -3.6)
    mean = np.mean(means, axis=0)
    rows.append(["Mean", *_cells(mean), *[""] * 4])
    header = ["Set", "lvqstream", "0.1.0", "LDA", "Forest", "RBF SVM"]
    header += ["Answered", "Of them wrong", "P", "Lowest P"]
    print_table("Real recordings, whole groups held out: balanced accuracy in %", header, rows)
    targets.at_least("mean accuracy on the real sets", mean[0], mean[1] - 1)


def _cells(values: Sequence[float]) -> list[str]:
    return [f"**{x:.1f}**" if x == max(values) else f"{x:.1f}" for x in values]
