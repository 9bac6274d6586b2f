"""What listening costs: `push` of one hop, and memory over a simulated ten hours.

Run on Linux as `python -m tools.bench_live`. It exits with status 1 if a target is missed.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from lvqstream import Model, Stream
from lvqstream.live.capture.clock import CaptureClock
from lvqstream.live.feeds.feed import SpeedFeed
from lvqstream.live.timeline import Timeline
from lvqstream.model import FrontEnd
from tests.factories import hum_model, random_codebook
from tools.markdown import print_table

RATE = 48000
HOPS = 50_000
HOURS = 10
BLOCK_S = 0.25
DRIFT = 1e-4
MOST_SHARE = 0.02
MOST_GROWTH_MB = 1.0


def _model() -> Model:
    """64 bands up to 8 kHz, cubic prototypes, a rank-8 metric and 1 s windows."""
    return hum_model(
        front_end=FrontEnd.design(RATE, high_hz=8000).decimated(),
        codebook=random_codebook(np.random.default_rng(0)),
        window_frames=94,
    )


def _noise(count: int) -> np.ndarray:
    return np.random.default_rng(1).normal(0, 0.05, count).astype(np.float32)


def _push_row(model: Model, rate: int) -> tuple[list[str], bool]:
    """A push's CPU time, and whether its 99th percentile meets the target."""
    hop = round(model.front_end.hop_s * rate)
    stream, blocks = Stream(model, sample_rate=rate), _noise(100 * hop).reshape(100, hop)
    stream.push(blocks.ravel(), speed=80.0)  # compiles
    costs_us = np.empty(HOPS)
    for index in range(HOPS):
        block, speed = blocks[index % 100], 60.0 + index % 50
        before_ns = time.thread_time_ns()
        stream.push(block, speed)
        costs_us[index] = (time.thread_time_ns() - before_ns) / 1000
    median_us, p99_us = np.percentile(costs_us, [50, 99])
    share = float(p99_us / (1e6 * hop / rate))
    work = "at the model's rate" if rate == RATE else f"with resampling from {rate / 1000:g} kHz"
    target = f"< {MOST_SHARE:.0%}" + ": missed" * (share >= MOST_SHARE)
    row = [f"`push` {work}", f"{median_us:.0f} µs", f"{p99_us:.0f} µs", f"{share:.2%}", target]
    return row, share < MOST_SHARE


def _resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def _growth_mb(model: Model, rate: int) -> float:
    """The live path from arriving blocks to decisions, with a sound card whose clock drifts."""
    feed, clock, stream = SpeedFeed(), CaptureClock(rate), Stream(model, sample_rate=rate)
    timeline, samples = Timeline(feed, rate), _noise(round(BLOCK_S * rate))[:, None]
    clock_s = time.monotonic() - 2 * HOURS * 3600
    resident_mb = []
    for _ in range(HOURS):
        for index in range(round(3600 / BLOCK_S)):
            clock_s += BLOCK_S * (1 + DRIFT)
            feed.put(60.0 + index % 50, age_s=time.monotonic() - clock_s + BLOCK_S / 2)
            for block in clock.push(samples, clock_s + 0.003 * (index % 7)):
                piece = timeline.join(block)
                stream.report_speed(piece.times_s, piece.speeds)
                list(stream.push(piece.samples[:, 0]))
        resident_mb.append(_resident_mb())
    growth_mb, counts = max(resident_mb) - resident_mb[0], stream.counts
    print(
        f"\n{stream.time_s / 3600:.1f} simulated hours at {rate} Hz: "
        f"{sum(counts.values())} windows, "
        f"{counts['dropout']} dropout, {counts['no_speed']} no_speed\n"
        f"resident MB after each hour: {' '.join(f'{mb:.1f}' for mb in resident_mb)}\n"
        f"growth after the first hour: {growth_mb:.2f} MB (target: under {MOST_GROWTH_MB:g})"
    )
    return growth_mb


def main() -> None:
    model = _model()
    rows, met = zip(*(_push_row(model, rate) for rate in (RATE, 44100)), strict=True)
    header = ["Work", "Median", "99th percentile", "Share of the hop", "Target"]
    print_table("Pushes of one hop", header, rows)
    growth_mb = _growth_mb(model, 44100)
    if not all(met) or growth_mb >= MOST_GROWTH_MB:
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
