"""The work behind `lvqstream classify`."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from tempfile import SpooledTemporaryFile
from threading import Event
from typing import IO

from lvqstream.cli.console import plain, print_table, progress, say
from lvqstream.cli.views import rows
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model
from lvqstream.parallel import Progress
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.stream import Stream
from lvqstream.study.batch import OpenRecording, map_recordings

_SPOOL_BYTES = 1 << 18  # a file's rows wait in memory up to this, and on disk beyond
_LONG_BYTES = 1 << 29  # of audio: about a second's work; more gets a progress bar


@dataclass
class _Finished:
    """One file's rows, kept until the files before it have been written."""

    text: IO[str]
    stream: Stream
    notes: list[str]


@dataclass
class Batch:
    """Classifies files on threads and writes their rows in order, in constant memory."""

    model: Model
    logs: SpeedOptions
    summary: bool
    table: bool
    stopping: Event = field(default_factory=Event)
    shares: dict[int, float] = field(default_factory=dict)  # of each file in progress, by its id
    done: int = 0  # files

    def run(self, recordings: list[Recording], out: IO[str], jobs: int) -> int:
        """Write every file's results in order, and return how many files failed."""
        failures, verdicts, said = 0, [], set()
        size = sum(each.path.stat().st_size for each in recordings if each.path.is_file())
        show = size > _LONG_BYTES and sys.stderr.isatty() and (self.summary or not out.isatty())
        with ExitStack() as stack:
            advance = stack.enter_context(progress()) if show else None
            pool = stack.enter_context(ThreadPoolExecutor(jobs))
            stack.callback(self.stopping.set)
            work = partial(self._classify, advance, len(recordings))
            results = map_recordings(work, recordings, self.logs, executor=pool, ahead=8 * jobs)
            for index, (recording, result) in enumerate(results):
                self.shares.pop(id(recording), None)
                self.done = index + 1
                if isinstance(result, LvqstreamError):
                    say(f"error: {result}")
                    failures += 1
                    continue
                for note in (note for note in result.notes if note not in said):
                    said.add(note)
                    say(note)
                if self.table and self.summary:
                    verdicts.append((recording.name, result.stream.verdict))
                elif not self.table and index == failures:  # the first file that succeeded
                    rows.write_csv(out, [rows.columns(self.model, summary=self.summary)])
                with result.text as text:
                    text.seek(0)
                    shutil.copyfileobj(text, out)
        if verdicts:
            print_table(*rows.verdict_table(self.model, verdicts), text=3)
        return failures

    def _classify(self, advance: Progress | None, total: int, opened: OpenRecording) -> _Finished:
        name, stream = opened.recording.name, opened.stream(self.model)
        with ExitStack() as on_error:
            text = on_error.enter_context(
                SpooledTemporaryFile(
                    _SPOOL_BYTES, "w+", encoding="utf-8", errors="backslashreplace", newline=""
                )
            )
            if self.table and not self.summary:
                text.write(f"{plain(name)}\n")
                text.writelines(rows.decision_lines(self.model, [], header=True))
            for decisions in opened.decide(stream):
                if self.stopping.is_set():
                    break
                if advance:
                    self.shares[id(opened.recording)] = stream.time_s / opened.audio.duration_s
                    advance("Classifying", self.done + sum(self.shares.copy().values()), total)
                if self.summary:
                    continue
                if self.table:
                    text.write("".join(rows.decision_lines(self.model, decisions)))
                else:
                    rows.write_csv(text, rows.decision_rows(self.model, name, decisions))
            on_error.pop_all()  # from here, `run` closes the text
        if self.summary and not self.table:
            rows.write_csv(
                text, [rows.summary_row(self.model, name, stream.verdict, stream.counts)]
            )
        elif self.table and not self.summary:
            text.write(f"Verdict: {rows.verdict_text(self.model, stream.verdict)}\n\n")
        return _Finished(text, stream, opened.notes)
