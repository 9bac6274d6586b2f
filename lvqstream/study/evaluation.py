"""Scoring a model on labelled recordings, keeping apart those that it was trained on."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from lvqstream.errors import LvqstreamError
from lvqstream.model import Model, TrainingRecord
from lvqstream.model.training import SIMULATED
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import (
    OpenRecording,
    Recordings,
    Result,
    classify_recording,
    listed_recordings,
    map_recordings,
    options_for,
)
from lvqstream.study.corpus.features import truths_of
from lvqstream.study.corpus.identity import Known, identify
from lvqstream.study.scores.assessment import Assessment, assess
from lvqstream.study.scores.conclusion import conclusion
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.text import counted, percent, some


@dataclass(frozen=True)
class Evaluation:
    """Scores of the recordings new to the model (`held_out`) and of the rest (`seen`), or None."""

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
        """The held-out scores if there are any, else those of the seen recordings."""
        found = self.held_out or self.seen
        assert found is not None
        return found

    def conclusion(self, model: Model) -> list[str]:
        """What these scores allow an engineer to claim, most important first."""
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
    results = map_recordings(
        partial(_classify_and_identify, model),
        rows,
        options_for(model.speed_unit, speed_options),
        executor=executor,
        progress=progress,
        stage="Classifying recordings",
    )
    held_out, seen, overlap, duplicates, notes, errors = [], [], {}, [], [], []
    for row, outcome in results:
        if isinstance(outcome, LvqstreamError):
            errors.append(str(outcome))
            continue
        result, identity = outcome
        if (original := scored.original(identity)) and (result.decisions.nearest_index >= 0).any():
            duplicates.append(f"{identity.name} (as {original.name})")
            continue
        scored.add(identity)
        notes += result.notes
        if reason := trained.overlap(identity):
            overlap[row.name] = reason
            seen.append(result)
        else:
            held_out.append(result)
    if not held_out and not seen:
        raise LvqstreamError("\n".join(errors) or "there are no recordings to evaluate")
    outcomes = _outcomes(model, held_out or seen)
    grouped = bool(held_out) and all(each.recording.group is not None for each in held_out)
    return Evaluation(
        held_out=assess(outcomes, model.reject.measure) if held_out else None,
        seen=assess(_outcomes(model, seen), model.reject.measure) if seen else None,
        outcomes=outcomes,
        unseen_groups=grouped and trained.all_grouped,
        overlap=overlap,
        duplicates=duplicates,
        notes=notes,
        errors=errors,
    )


def _classify_and_identify(model: Model, opened: OpenRecording) -> tuple[Result, TrainingRecord]:
    return classify_recording(model, opened), identify(opened.recording, opened.audio)


def _outcomes(model: Model, results: Sequence[Result]) -> Outcomes:
    recordings = [each.recording for each in results]
    return Outcomes.of(
        recordings,
        truths=truths_of(recordings, model.labels),
        decisions=[each.decisions for each in results],
        verdicts=[each.verdict for each in results if each.verdict],
        costs=model.costs,
    )
