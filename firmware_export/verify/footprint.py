"""What an export costs on a chip. templates/footprint.c.j2 is the other half."""

import struct
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firmware_export.layout.arithmetic import choose_arithmetic
from firmware_export.verify.probe import encoded
from firmware_export.verify.toolchain import Target
from lvqstream.model import Model

_LEAST_FRAMES, _MOST_FRAMES = 16, 256


class Footprint(NamedTuple):
    instructions_per_frame: int  # the mean, with the work that ends each window shared out
    instructions_per_second: int
    instructions_peak: int  # a frame that ends a window, with the costliest kind of hop
    flash_bytes: int
    ram_bytes: int  # one state and the stack
    stack_bytes: int


def measure_footprint(
    program: Path, model: Model, target: Target, *, fixed: bool, update: bytes = b""
) -> Footprint:
    """Power on, then push noise a hop at a time, at a speed that the model answers at.

    Noise and not the user's audio, because frames without a signal or a speed cost almost nothing.
    A program that was built to load takes the .bin file `update`, which must be of `model`.
    """
    from firmware_export.verify.emulator import Chip

    window, hop = model.window_frames, model.front_end.hop
    frames = window * -(-_LEAST_FRAMES // window)
    one = choose_arithmetic(model, fixed=fixed).scale("speed")
    basis = model.codebook.basis
    speed = np.clip((basis.low[0] + basis.high[0]) / 2, *model.speed_range)
    given = encoded(speed, one, fixed=fixed)
    push = struct.pack("<I", hop) + given.astype(given.dtype.newbyteorder("<")).tobytes()
    rng = np.random.default_rng(0)
    with closing(Chip(program, target)) as chip:
        chip.store(update)
        chip.call(bytes(8), b"")
        counts = []
        for frame in range(-1, frames):
            # Of a long window, only the end is counted; its other frames are all alike.
            if frame == max(0, frames - _MOST_FRAMES):
                chip.start_counting()
            before = chip.instructions
            chip.call(push, rng.normal(0, 3000, hop).astype("<i2").tobytes())
            counts.append(chip.instructions - before)
        counted = counts[-min(frames, _MOST_FRAMES) :]
        mean = (sum(counted) + (frames - len(counted)) * counted[0]) / frames
        before = chip.instructions
        chip.call(push, costliest_hop(hop).tobytes())
        peak = max(counted) + (chip.instructions - before - counted[0])
        ram_bytes = chip.static_bytes + chip.stack_bytes
        per_second = round(mean / model.front_end.hop_s)
        return Footprint(
            round(mean), per_second, peak, chip.flash_bytes, ram_bytes, chip.stack_bytes
        )


def costliest_hop(hop: int) -> np.ndarray:
    """Stuck near full scale until its last sample, so the C searches it all for both faults."""
    return np.append(np.full(hop - 1, 32766), 0).astype("<i2")
