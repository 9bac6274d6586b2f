"""Scoring a model on labelled recordings, keeping apart those that it was trained on."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.model import Model, TrainingRecord
from lvqstream.model.training import SIMULATED
from lvqstream.parallel import Progress, ordered_map, quiet
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.stream import Decisions
from lvqstream.study.batch import OpenRecording, Recordings, Result, listed_recordings, options_for
from lvqstream.study.corpus.features import truths_of
from lvqstream.study.corpus.identity import Known, identify
from lvqstream.study.scores.assessment import Assessment, assess
from lvqstream.study.scores.conclusion import conclusion
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.text import counted, percent, some


@dataclass(frozen=True)
class Evaluation:
    """`held_out` and `seen` are None where no recording is of that kind."""

    held_out: Assessment | None
    seen: Assessment | None
    outcomes: Outcomes  # of the held-out recordings, or of the seen ones if there are none
    unseen_groups: bool  # whether group names show the held-out recordings to be of new groups
    overlap: dict[str, str]  # why each seen recording does not count as held out
    duplicates: list[str]  # left out, since they would count as independent evidence
    notes: list[str]
    errors: list[str]  # of the files that could not be scored

    @property
    def main(self) -> Assessment:
        found = self.held_out or self.seen
        assert found is not None
        return found

    def conclusion(self, model: Model) -> list[str]:
        held_out = self.held_out is not None
        lines = conclusion(model, self.main, held_out=held_out, unseen_groups=self.unseen_groups)
        if held_out and self.seen:
            name, reason = next(iter(self.overlap.items()))
            lines.append(
                f"{counted(self.seen.recordings, 'recording')} did not count as held out "
                f"({name}: {reason}). Accuracy per window was "
                f"{percent(self.seen.windows.accuracy)} there, against "
                f"{percent(self.main.windows.accuracy)} held out."
            )
        if self.duplicates:
            lines.append(f"Left out as duplicate audio: {some(self.duplicates)}.")
        if self.errors:
            lines.append(f"{counted(len(self.errors), 'file')} could not be scored.")
        if model.training.simulated and not self.main.simulated:
            lines.append(f"The model was {SIMULATED}.")
        return lines


def evaluate(
    model: Model,
    recordings: Recordings,
    *,
    speed_options: SpeedOptions | None = None,
    executor: Executor | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """Run each recording through a stream, and score the decisions and verdicts."""
    rows = listed_recordings(recordings, model.speed_unit)
    truths_of(rows, model.labels)  # an unknown label is refused before any work
    trained, scored = Known(model.training.recordings + model.training.calibration), Known()
    work = partial(_run, model, options_for(model.speed_unit, speed_options))
    results: dict[bool, list[Result]] = {False: [], True: []}
    reasons, duplicates, notes, errors = {}, [], [], []
    for done, outcome in enumerate(ordered_map(work, rows, executor), 1):
        progress("Classifying recordings", done, len(rows))
        if isinstance(outcome, LvqstreamError):
            errors.append(str(outcome))
            continue
        result, identity = outcome
        if (original := scored.original(identity)) and (result.decisions.nearest_index >= 0).any():
            duplicates.append(f"{identity.name} (as {original.name})")
            continue
        scored.add(identity)
        if reason := trained.overlap(identity):
            reasons[result.recording.name] = reason
        results[reason is not None].append(result)
        notes += result.notes
    held_out, seen = (_outcomes(model, each) if each else None for each in results.values())
    if (main := held_out or seen) is None:
        raise LvqstreamError("\n".join(errors) or "there are no recordings to evaluate")
    grouped = held_out is not None and all(row.group is not None for row in held_out.recordings)
    scores = assess(held_out) if held_out else None, assess(seen) if seen else None
    return Evaluation(
        *scores, main, grouped and trained.all_grouped, reasons, duplicates, notes, errors
    )


def _run(
    model: Model, options: SpeedOptions, recording: Recording
) -> tuple[Result, TrainingRecord] | LvqstreamError:
    try:
        drive = OpenRecording.open(recording, options)
        return drive.result(model, recording), identify(recording, drive.audio)
    except LvqstreamError as error:
        return error


def _outcomes(model: Model, results: Sequence[Result]) -> Outcomes:
    recordings, verdicts = [each.recording for each in results], [each.verdict for each in results]
    index = {None: -1} | {label: k for k, label in enumerate(model.labels)}
    return Outcomes(
        recordings=recordings,
        truths=np.array(truths_of(recordings, model.labels)),
        leaders=np.array([index[verdict and verdict.nearest] for verdict in verdicts]),
        verdicts=np.array([index[verdict and verdict.label] for verdict in verdicts]),
        windows=Decisions.join([each.decisions for each in results]),
        drive=np.repeat(np.arange(len(results)), [len(each.decisions) for each in results]),
        costs=model.costs,
    )
