"""Scores and models in plain words, for the terminal and the report alike."""

from collections.abc import Sequence

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.model import Model
from lvqstream.model.gate import OLD_GATE
from lvqstream.model.rules import NEVER, REJECT_ALL
from lvqstream.study.scores.assessment import Assessment, Scores, Slice
from lvqstream.text import counted, hertz, percent

Table = tuple[list[str], list[list[str]]]  # a header, and rows

FOLD_RANGE = "Each fold answers only at the speeds that its own training data share."
DRIVES_KEY = "Drives are counted as right/wrong/undecided."
SCORE_NAMES = {
    "accuracy": "Accuracy without reject",
    "coverage": "Coverage (answered)",
    "accuracy_accepted": "Accuracy when accepted",
    "p": "P with reject",
    "p_without_reject": "P without reject",
    "improvement": "Improvement I",
}


def left_unscored(scores: Assessment) -> str:
    """A sentence on the windows and drives that the scores leave out; empty if there are none."""
    judged = ("accepted", "ambiguous", "unfamiliar")
    parts = [
        f"{n:,} {status}" for status, n in scores.statuses.items() if n and status not in judged
    ]
    if not parts:
        return ""
    idle = scores.recordings - scores.drives.count
    drives = f" {counted(idle, 'recording')} had no other window." if idle else ""
    return f"Windows that got no answer and are not scored: {', '.join(parts)}.{drives}"


def score_table(scores: Assessment) -> Table:
    rows = [
        [title, _with_interval(scores.windows, name), _with_interval(scores.drives, name)]
        for name, title in SCORE_NAMES.items()
    ]
    return ["", "per window", "per drive"], rows


def interval_note(scores: Assessment) -> str:
    if scores.windows.intervals or scores.drives.intervals:
        return "In brackets: 95% intervals from resampling whole groups."
    return "No intervals: there are too few groups, or they all scored alike."


def _with_interval(scores: Scores, name: str) -> str:
    value, gain = getattr(scores, name), name.startswith("p")
    if value is None:
        return "–"
    text = f"{value:.2f}" if gain else percent(value)
    if name not in scores.intervals:
        return text
    low, high = (format(end, ".2f" if gain else ".0%") for end in scores.intervals[name])
    return f"{text} ({low} to {high})"


def confusion_table(labels: Sequence[str], confusion: list[list[int]], declined: str) -> Table:
    rows = [[label, *map(str, row)] for label, row in zip(labels, confusion, strict=True)]
    return ["true \\ answered", *labels, declined], rows


def slice_table(title: str, slices: Sequence[Slice]) -> Table:
    header = [title, "windows", "accuracy", "coverage", "if accepted", "P"]
    rows = []
    for part in slices:
        scores, drives = part.windows, part.drives
        shares = map(percent, (scores.accuracy, scores.coverage, scores.accuracy_accepted))
        rows.append(
            [part.value or "(blank)", str(scores.count), *shares, _with_interval(scores, "p")]
        )
        if drives:
            right, undecided = drives.accepted - drives.wrong, drives.count - drives.accepted
            rows[-1].append(f"{right}/{drives.wrong}/{undecided}")
    if slices and slices[0].drives:
        header.append("drives")
    return header, rows


def model_facts(model: Model) -> list[tuple[str, str]]:
    """A model's description, as pairs of a heading and a text."""
    front, book, costs, training = model.front_end, model.codebook, model.costs, model.training
    low, high = model.speed_range
    low_hz, high_hz = hertz(front.edges_hz[0]), hertz(front.edges_hz[-1])
    level = "level kept (calibrated)" if front.calibrated else "level removed"
    errors = f"{costs.errors.max():g}" if costs.is_uniform else f"up to {costs.errors.max():g}"
    memory_s = model.verdict.memory_windows * model.window_s
    aim = "" if model.max_wrong is None else f"; set for at most {100 * model.max_wrong:g}% wrong"
    minutes = sum(each.seconds for each in training.recordings) / 60
    groups = len({each.group for each in training.recordings} - {None})
    facts = {
        "Classes": ", ".join(model.labels),
        "Answers at": f"{low:.4g} to {high:.4g} {model.speed_unit}",
        "Audio": f"{front.sample_rate} Hz, frames of {front.frame}, {level}",
        "Bands": f"{front.n_bands} from {low_hz} to {high_hz} Hz"
        + ", with their spread in a window" * (model.spread is not None),
        "Window": f"{model.window_s:.3g} s ({counted(model.window_frames, 'frame')})",
        "Prototypes": f"{len(book.owners)}, {_prototype_words(model)}",
        "Metric": _metric_words(model),
        "Costs": f"a reject {costs.reject:g}, an error {errors}, a right answer gains 1",
        "Accepts": _thresholds(model, model.reject.measure, model.reject.thresholds, REJECT_ALL)
        + aim,
        "Unfamiliar": _gate_words(model),
        "Verdict": f"{_verdict_words(model)}; evidence fades over {memory_s:.0f} s of driving",
        "Trained on": f"{counted(len(training.recordings), 'recording')}, "
        f"{counted(groups, 'group')}, {minutes:.1f} minutes",
        "Held out": training.split,
        "Caution": "; ".join(training.caveats),
    }
    return [(name, value) for name, value in facts.items() if value]


def _prototype_words(model: Model) -> str:
    basis, shrinkage = model.codebook.basis, model.training.recipe.get("shrinkage")
    if basis.size == 1:
        return "static"
    widths = " × ".join(str(len(layer.biases)) for layer in basis.layers)
    shape = f"a network of {widths} units" if widths else f"a polynomial of degree {basis.degree}"
    if (own := model.training.recipe.get("class_degree")) is not None:
        shape += f", shared by all classes above degree {own}"
    return f"following speed by {shape}" + (f", shrinkage {shrinkage}" if shrinkage else "")


def _metric_words(model: Model) -> str:
    book, variant = model.codebook, str(model.training.recipe.get("variant", "")).upper()
    if book.omega.ndim == 3:
        words = f"a matrix of rank {book.omega.shape[1]}"
    else:
        words = "Euclidean" if variant in ("LVQ1", "GLVQ") else "a relevance per band"
    adaptive = f", following speed with degree {book.metric_degree}" if book.metric_degree else ""
    return words + adaptive + (f" ({variant})" if variant else "")


def _gate_words(model: Model) -> str:
    gate = model.gate
    if not gate.is_whitened:
        limit = (
            "never" if gate.window_limit >= NEVER else f"residual over {gate.window_limit:.2f} dB"
        )
        return f"{limit}. {OLD_GATE}"
    words = [
        f"over {gate.window_limit:.2f} times the held-out spread in a window",
        f"{gate.recent_limit:.2f} times in the last {gate.recent_windows * model.window_s:.0f} s",
        f"fainter than {gate.faintest_db:.0f} dB re full scale²/Hz",
    ]
    if gate.loudness_limit_db < NEVER:
        words.append(f"loudness {gate.loudness_limit_db:.1f} dB off the speed's")
    widens = f"; up to {gate.gap_widening:.1f} times wider between the speeds that were heard"
    return ", or ".join(words) + widens * (gate.gap_widening >= 1.05)


def _verdict_words(model: Model) -> str:
    verdict = model.verdict
    if not verdict.slope:
        return _thresholds(model, "margin", verdict.thresholds, NEVER)
    needed = np.where(verdict.thresholds < NEVER, verdict.probability(verdict.thresholds), NEVER)
    return _thresholds(model, "probability", needed, NEVER)


def _thresholds(model: Model, name: str, values: Floats, never: float) -> str:
    words = ["never" if value >= never else f"{name} ≥ {value:.3g}" for value in values]
    if len(set(words)) == 1:
        return words[0]
    return ", ".join(f"{label}: {word}" for label, word in zip(model.labels, words, strict=True))
