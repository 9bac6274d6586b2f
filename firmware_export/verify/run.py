"""Compile an exported folder, run a recording through it and compare with `Stream`."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from firmware_export.folder import is_untouched
from firmware_export.verify.comparison.compare import compare
from firmware_export.verify.exported import find_export
from firmware_export.verify.footprint import measure_footprint
from firmware_export.verify.host import Process
from firmware_export.verify.pcm import InputSignal, pcm_blocks
from firmware_export.verify.probe import Machine, Probe
from firmware_export.verify.report import Report
from firmware_export.verify.side_by_side import SideBySide
from firmware_export.verify.toolchain import Target, default_target, require_module
from firmware_export.verify.update import Update
from lvqstream.model import Model

EMULATED_SAMPLES = 28_800_000  # ten minutes at 48 kHz, which takes about a minute to emulate


def verify(
    model: Model,
    folder: Path,
    recording: InputSignal,
    *,
    name: str | None = None,
    bin_file: Path | None = None,
    target: Target | None = None,
    cc: str | None = None,
    seconds: float | None = None,
    say: Callable[[str], None] = lambda message: None,
    advance: Callable[[str, float, float], None] = lambda stage, done, total: None,
) -> Report:
    """Without `seconds`, the host runs the whole recording and an emulator `EMULATED_SAMPLES`.

    With `bin_file`, the folder may hold an earlier model. It is built to load, and runs that file.
    """
    update = None if bin_file is None else Update.read(bin_file)
    exported = (
        update.firmware_in(folder, name, model) if update else find_export(folder, model, name)
    )
    fixed, rate, loadable = exported.fixed, model.front_end.sample_rate, update is not None
    if not is_untouched(exported.header):
        say(f"{exported.header} has been edited. Its class and unit macros are not verified.")
    target = target or default_target(cc, fixed=fixed)
    if target != "host":
        for module in ("unicorn", "elftools"):
            require_module(module, "use --target host")
    total = math.ceil(recording.n_samples * rate / recording.sample_rate)
    if seconds is not None:
        total = round(min(total, seconds * rate))
    elif target != "host" and total > EMULATED_SAMPLES:
        say(
            f"Emulating the first {EMULATED_SAMPLES / rate:.0f} s of {total / rate:.0f} s. "
            "For more, give --seconds or --target host."
        )
        total = EMULATED_SAMPLES

    with tempfile.TemporaryDirectory(prefix="lvqstream-") as scratch:
        advance(f"Compiling for {target}", 0, 1)
        program = exported.build("probe", Path(scratch), target, cc, loadable=loadable)
        with closing(start_machine(program, target)) as machine:
            probe = Probe(machine, model, fixed=fixed)
            if update:
                update.load(probe, exported, model)
            self_test = probe.self_test()
            both, done = SideBySide(model, probe, recording.speed, fixed=fixed), 0
            for samples, lost in pcm_blocks(recording, model.front_end, total, say):
                advance("Comparing with Python", done, total)
                both.push(samples, lost)
                done += len(samples)
            reference = both.finish()
        footprint = None
        if target != "host":
            advance("Counting instructions", 0, 1)
            program = exported.build("footprint", Path(scratch), target, cc, loadable=loadable)
            content = update.content if update else b""
            footprint = measure_footprint(program, model, target, fixed=fixed, update=content)

    comparison = compare(model, reference, probe.answers, fixed=fixed)
    statuses = dict(Counter(reference.decisions.status.tolist()).most_common())
    return Report(
        exported.name, fixed, target, done / rate, self_test, comparison, statuses, footprint
    )


def start_machine(program: Path, target: Target) -> Machine:
    if target == "host":
        return Process([program])
    from firmware_export.verify.emulator import Chip

    return Chip(program, target)
