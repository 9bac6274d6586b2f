"""What each call costs in firmware that loads, restores and hears four interleaved wheels."""

import struct
from contextlib import closing
from enum import IntEnum
from pathlib import Path

import numpy as np

from firmware_export import export
from firmware_export.verify.emulator import Chip
from firmware_export.verify.footprint import costliest_hop
from firmware_export.verify.toolchain import SLOT, Target, build
from lvqstream import Model

WHEELS = 4
Call = IntEnum("Call", "INIT LOAD SELF_TEST SAVE RESTORE STAGGER SPEED PUSH VERDICT", start=0)


class _Car:
    def __init__(self, chip: Chip, hop: int) -> None:
        self._chip, self._hop = chip, hop

    def call(self, call: Call, number: int = 0, payload: bytes = b"") -> tuple[int, set[int]]:
        """The instructions for all wheels, and their results."""
        before = self._chip.instructions
        reply = self._chip.call(struct.pack("<II", call, number), payload)
        return self._chip.instructions - before, set(np.frombuffer(reply, "<i8").tolist())

    def listen(self, samples: np.ndarray) -> list[int]:
        """The cost of each callback, while every wheel hears these samples."""
        blocks = np.repeat(samples.astype("<i2"), WHEELS).reshape(-1, self._hop)
        return [self.call(Call.PUSH, self._hop // WHEELS, block.tobytes())[0] for block in blocks]


def measure(
    model: Model, drive: tuple, scratch: Path, target: Target, cc: str, *, fixed: bool
) -> dict[str, int]:
    """On the start of a drive that the model finds familiar: 16-bit samples and a speed log."""
    folder, program = scratch / f"callback-{target}", scratch / "callback.elf"
    update = export(model, folder, "tyre", fixed)[3].read_bytes()
    source = Path(__file__).with_name("callback.c")
    build(["-I", folder, f"-DSLOT={SLOT}u", source], program, target, cc)
    hop, (samples, (_, speeds)) = model.front_end.hop, drive
    window = samples[: (model.window_frames + 2) * hop]
    with closing(Chip(program, target)) as chip:
        chip.store(update)
        car = _Car(chip, hop)
        car.call(Call.INIT)
        for _ in range(10):  # evidence to save, so that both verdicts are weighed in full
            car.call(Call.SPEED, round(speeds[0]))
            car.listen(window)
        chip.start_counting()
        each = {"save": car.call(Call.SAVE), "init": car.call(Call.INIT)}
        each["load"] = car.call(Call.LOAD, len(update))
        each["restore"] = car.call(Call.RESTORE)
        each["self_test"] = car.call(Call.SELF_TEST)
        assert [each[name][1] for name in ("load", "restore", "self_test")] == [{0}] * 3
        each["report_speed"] = car.call(Call.SPEED, round(speeds[0]))
        car.listen(np.tile(window, 2))  # so that the drive has enough windows to agree with
        car.call(Call.SPEED, round(speeds[0]))
        together = car.listen(window)
        car.call(Call.STAGGER)
        in_turn = car.listen(window)
        each["get_verdict"] = car.call(Call.VERDICT)
        assert -1 not in each["get_verdict"][1]
        # The costliest audio is not familiar, so its extra work is added to that of the drive.
        awkward = car.listen(np.tile(costliest_hop(hop), 4))[-WHEELS:]
        extra = max(awkward) - min(in_turn[2 * WHEELS :])
        return {
            "Mean callback": round(np.mean(in_turn[2 * WHEELS :])),
            "Costliest callback, staggered": max(in_turn) + extra,
            "Costliest callback, not staggered": max(together) + extra,
            **{f"`tyre_{name}`": count // WHEELS for name, (count, _) in each.items()},
            "Flash": chip.flash_bytes,
            "RAM for four wheels": chip.static_bytes,
            "Stack": chip.stack_bytes,
        }
