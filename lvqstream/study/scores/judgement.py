"""Whether a model is good enough to use, why, and what to do next. The worst doubt is the grade."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from lvqstream import tuning
from lvqstream.model import Model
from lvqstream.model.quantity import COVERAGE
from lvqstream.model.training import CONFOUNDED, NOT_VALIDATED
from lvqstream.model.words import words_for
from lvqstream.stream.declines import never_answers
from lvqstream.study.scores.assessment import Assessment
from lvqstream.study.scores.baselines import CONSTANT
from lvqstream.study.scores.heads import gives_no_verdicts, head_for
from lvqstream.study.settings import Settings
from lvqstream.text import counted, listed

Grade = Literal["good", "care", "unusable"]
Step = tuple[str, list[str]]  # advice, and the arguments of the command that follows it
FOLD_RANGE = "Each fold answers only at the speeds that its own training data share."
_HEADLINES = {"good": "Good enough to use", "care": "Usable with care", "unusable": "Not usable"}
_MOST_DOUBTS = 2  # on the scores; more would bury the worst


class Doubt(NamedTuple):
    grade: Grade  # the best that a model can get with it
    reason: str


@dataclass(frozen=True)
class Judgement:
    """`cautions` must be shown whatever the grade: that the data is simulated, or of one make.

    In `command`, MODEL and MANIFEST stand for the files at hand, and NEW for one to be made.
    """

    grade: Grade
    headline: str
    reasons: list[str]
    figures: list[tuple[str, str]]
    cautions: list[str]
    advice: str
    command: list[str]
    findings: Sequence[str] = ()  # for which the first screen has no room

    def lines(self) -> list[str]:
        """All that it says of the model, most important first."""
        figures = (f"{name}: {text}." for name, text in self.figures)
        return [f"{self.headline}.", *self.reasons, *figures, *self.cautions, *self.findings]

    @property
    def next_step(self) -> str:
        return f"{self.advice}: `lvqstream {shlex.join(self.command)}`"

    @classmethod
    def of(
        cls,
        doubts: Sequence[Doubt],
        figures: Mapping[str, str],
        cautions: Sequence[str],
        step: Step,
        findings: Sequence[str] = (),
        *,
        simulated: bool,
    ) -> "Judgement":
        grade = max((doubt.grade for doubt in doubts), key=list(_HEADLINES).index)
        return cls(
            grade,
            _HEADLINES[grade] + " (simulated data)" * simulated,
            [doubt.reason for doubt in doubts],
            [(name, text) for name, text in figures.items() if text],
            [line for line in cautions if line],
            *step,
            findings,
        )


def judge(
    model: Model,
    scores: Assessment,
    *,
    held_out: bool,
    unseen_groups: bool,
    cautions: Sequence[str],
    in_training: bool,
    findings: Sequence[str] = (),
) -> Judgement:
    """`in_training` tells cross-validated scores from those of `evaluate`."""
    head, words = head_for(model), words_for(model)
    groups = counted(scores.groups, "held-out group")
    unlabelled = scores.changes is not None and not scores.changes.labelled
    headline = scores.headline() | ({"false_alarms": 0} if unlabelled else {})
    found = [*share_doubts(model, headline)]
    found += [] if unlabelled else _comparison_doubts(model, scores)
    found.sort(key=lambda doubt: doubt.grade != "unusable")
    gaps = []
    if not held_out:
        gaps.append("It was trained on this audio or its groups, so these scores flatter.")
    elif unlabelled:
        gaps.append("They have no labels, so nothing shows whether it was right.")
    elif not unseen_groups:
        gaps.append(f"It is {NOT_VALIDATED}: on others it may do far worse.")
    elif scores.groups < tuning.GOOD_GROUPS:
        gaps.append(f"Too few to call it good: {groups}, where that takes {tuning.GOOD_GROUPS}.")
    elif untried := _untried(model, scores):
        gaps.append(untried)
    if model.training.confounded:
        gaps.append(f"It is {CONFOUNDED.replace('the class', head.answer)}.")

    if found and held_out and not in_training and _mostly_unfamiliar(scores):
        advice = f"If this is another {words.car} or make, list a reference in NEW.csv"
        step = advice, ["adapt", "MODEL", "NEW.csv", "-o", "NEW.json"]
    elif not (found or gaps):
        advice = "Use it on new recordings, listed in NEW.csv"
        step = advice, ["classify", "MODEL", "NEW.csv", "--summary"]
    elif model.baseline and in_training and (found or scores.groups < tuning.GOOD_GROUPS):
        step = "Add more normal sound, and train again", _again(model, "train", "-o", "MODEL")
    elif not model.baseline and (in_training or not gaps):
        step = "Find out whether more data would help, and what to record", _again(model, "plan")
    else:
        step = on_other_groups(model)

    doubts = found[:_MOST_DOUBTS] + [Doubt("care", gap) for gap in gaps]
    good = Doubt("good", f"On {groups} it answered often, erred seldom and beat a constant.")
    validated = unseen_groups and not model.training.confounded
    figures = head.figures(scores, validated=validated)
    folds = in_training and "speed_out_of_range" in scores.undecided
    real = f"The data is simulated, so these figures say nothing about real {words.tyres}."
    cautions = [FOLD_RANGE * folds, *cautions, head.caution, real * scores.simulated]
    lesser = [doubt.reason for doubt in found[_MOST_DOUBTS:]]
    more = [*lesser, *head.findings(scores, validated=validated), *findings]
    return Judgement.of(doubts or [good], figures, cautions, step, more, simulated=scores.simulated)


def on_other_groups(model: Model) -> Step:
    what = f"new normal and faulty {words_for(model).drive}s" if model.baseline else "other groups"
    where = f" on this {words_for(model).car}" * bool(model.training.adaptation)
    advice = f"Record {what}{where}, and list them in NEW.csv"
    return advice, ["evaluate", "MODEL", "NEW.csv"]


def _again(model: Model, command: str, *more: str) -> list[str]:
    """A command that hears the manifest as this model does."""
    front_end, usual = model.front_end, Settings(speed_unit=model.speed_unit.strip() or "none")
    words = [command, "MANIFEST", *more, *["--baseline"] * bool(model.baseline)]
    if model.quantity:
        words += ["--value", model.quantity.name]
    if model.baseline and model.blocks:
        words += ["--features", ",".join(model.features)]
    if model.uses_speed and model.speed_unit != "km/h":
        words += ["--speed-unit", model.speed_unit]
    if model.min_speed not in (None, usual.standing_speed):
        words += ["--min-speed", f"{model.min_speed:g}"]
    words += ["--frame", str(front_end.frame)] * (front_end.frame != usual.frame)
    windows_s = [usual.window_s, *(round(model.window_s, digits) for digits in range(7))]
    window_s = next(s for s in windows_s if round(s / front_end.hop_s) == model.window_frames)
    words += ["--window", f"{window_s:g}"] * (window_s != usual.window_s)
    return words + ["--calibrated"] * front_end.calibrated


def _mostly_unfamiliar(scores: Assessment) -> bool:
    return 2 * scores.undecided.get("unfamiliar", 0) > scores.recordings


def share_doubts(model: Model, headline: Mapping[str, float]) -> Iterator[Doubt]:
    """From the figures that a model file keeps. One that is missing raises no doubt."""
    drives, get = f"{words_for(model).drive}s", headline.get
    named = get("drive_coverage", 1.0)
    answered = get("drive_share_with_value", named)
    wrong = get("false_alarms", 0) if model.baseline else 1 - get("drive_accuracy_accepted", 1)
    mistakes = f"normal {drives} raised an alarm" if model.baseline else "verdicts were wrong"
    if not model.quantity and gives_no_verdicts(model):
        yield Doubt("unusable", f"It will give no verdicts: {never_answers(model, 'verdicts')}.")
    elif answered < tuning.ANSWERED_SHARES[0]:
        grade = _grade(answered >= tuning.ANSWERED_SHARES[1])
        yield Doubt(grade, f"It answers too seldom: on {answered:.0%} of the {drives}.")
    if round(wrong, 9) > min(model.max_wrong or tuning.WRONG_SHARES[0], tuning.WRONG_SHARES[1]):
        grade = _grade(wrong <= tuning.WRONG_SHARES[1])
        yield Doubt(grade, f"It errs too often: {wrong:.1%} of the {mistakes}.")
    if (held := get("drive_interval_coverage", 1)) < tuning.HELD_SHARES[0]:
        grade = _grade(held >= tuning.HELD_SHARES[1])
        yield Doubt(grade, f"Its intervals do not hold: only {held:.0%} held the measured value.")
    if quantity := model.quantity:
        spanned = get("drive_interval_width", 0) / (quantity.high - quantity.low)
        if spanned > tuning.SPANNED_SHARES[0]:
            grade = _grade(spanned <= tuning.SPANNED_SHARES[1])
            yield Doubt(grade, f"It is vague: an interval spans {spanned:.0%} of the range.")
    if quantity and gives_no_verdicts(model):
        yield Doubt("care", f"It will name no class: {never_answers(model, 'verdicts')}.")
    elif quantity and answered and named < tuning.ANSWERED_SHARES[1]:
        yield Doubt("care", f"It names a class between the limits on {named:.0%} of the {drives}.")


def _grade(usable: bool) -> Grade:
    return "care" if usable else "unusable"


def _comparison_doubts(model: Model, scores: Assessment) -> Iterator[Doubt]:
    """Against declining, and against a constant."""
    drives, noun = scores.drives, words_for(model).drive
    by_costs = drives.accepted and model.max_wrong is None and not model.baseline
    if by_costs and drives.p is not None and drives.p <= -model.costs.reject:
        yield Doubt("unusable", "At these costs, its verdicts are no better than declining.")
    if values := scores.values:
        constant = values.baselines.get(CONSTANT)
        if constant and (lead := constant.model_lead) is not None:
            if lead <= 0:
                yield Doubt("unusable", "It is no better than always giving the same value.")
            elif constant.intervals.get("model_lead", (lead,))[0] <= 0:
                yield Doubt("care", "Its lead over always giving the same value may be chance.")
        held = values.drives.interval_coverage or 0
        held_at_most = values.drives.intervals.get("interval_coverage", (0, 1))[1]
        if held >= tuning.HELD_SHARES[0] and held_at_most < COVERAGE:
            yield Doubt("care", f"Its intervals held {held:.0%} of the time: less than they claim.")
        for each in values.limits:
            if (below := each.drives_below).crossed > tuning.WRONG_SHARES[0] * below.count:
                passed = f"{below.crossed:,} of {counted(below.count, noun)}"
                limit = f"{each.limit:.12g} {values.unit}".rstrip()
                yield Doubt("care", f"It wrongly passed {passed} below {limit}.")
    elif drives.accepted:
        confusion = np.array(scores.drive_confusion)
        right, counts = confusion.diagonal(), confusion.sum(axis=1)
        recalls = right / confusion[:, :-1].sum(axis=1).clip(1)  # a constant's add up to 1
        missed = np.array(scores.labels)[right < tuning.ANSWERED_SHARES[1] * counts].tolist()
        if np.count_nonzero(counts) > 1 and recalls.sum() <= 1:
            yield Doubt("unusable", "It is no better than always giving the same answer.")
        elif missed:
            yield Doubt("care", f"It missed most {noun}s of {listed(missed, 2)}.")


def _untried(model: Model, scores: Assessment) -> str:
    """A sentence on an answer that too few recordings put to the test."""
    drives = f"{words_for(model).drive}s"
    if values := scores.values:
        fewest = [min(each.drives_below.trials, each.drives_above.trials) for each in values.limits]
        too_few = bool(fewest) and max(fewest) < tuning.BOUND_GROUPS
        return "Too few independent groups lay beyond a limit to show that it is kept." * too_few
    counts = np.sum(scores.drive_confusion, axis=1)
    rare = np.array(scores.labels)[counts < tuning.BOUND_GROUPS].tolist()
    if scores.changes and scores.changes.found is None:
        return "No fault was among them, so nothing shows that it would find one."
    if rare:
        return f"Too few {drives} of {listed(rare, 2)} to be sure of it."
    too_few = 0 < scores.trials < tuning.BOUND_GROUPS  # as when a few makes were held out
    return "Too few independent groups got a verdict to call it good." * too_few
