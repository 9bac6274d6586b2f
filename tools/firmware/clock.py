"""How far a drive's value moves when the sample clock is off."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from lvqstream import Model, Stream
from tools.firmware.agreement import drives

HEADER = ["Clock", "Drives with a value", "Mean shift", "Largest shift", "Windows with a value"]
RATES_HZ = 48_000, 47_991, 47_904, 48_096, 47_520, 48_480


def _heard(model: Model, drive: tuple, rate_hz: int) -> tuple[float, float]:
    """The drive's value, and the share of its windows that have one."""
    samples, (times_s, speeds) = drive
    nominal_hz, stream = model.front_end.sample_rate, Stream(model)
    stream.report_speed(times_s * rate_hz / nominal_hz, speeds)
    decisions = stream.push(soxr.resample(samples / 2**31, nominal_hz, rate_hz))
    value = stream.verdict.value
    return np.nan if value is None else value, float(np.isfinite(decisions.value).mean())


def shifts(model: Model, manifest: Path) -> Iterator[list[str]]:
    """Rows under `HEADER`, for a value model at 48 kHz."""
    heard = [[_heard(model, each, hz) for hz in RATES_HZ] for each in drives(model, manifest)]
    values, shares = np.transpose(heard)
    for rate_hz, own, share in zip(RATES_HZ, values, shares, strict=True):
        shift = np.abs(own - values[0])
        yield [
            f"{rate_hz:,} Hz ({rate_hz / RATES_HZ[0] - 1:+.2%})",
            f"{np.isfinite(own).sum()} of {len(own)}",
            f"{np.nanmean(shift):.3f}",
            f"{np.nanmax(shift):.3f}",
            f"{share.mean():.1%}",
        ]
