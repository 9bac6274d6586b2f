"""Finding where a speed log lies in a recording, from how loudness follows speed.

Rolling noise rises with the logarithm of speed. Changes of level are correlated with changes of
log speed at every shift, since the level itself also moves with the road. A shift is given only
when it fits clearly better than its neighbours and than every other stretch of the drive.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lvqstream.arrays import Floats
from lvqstream.holding import HOLD_S
from lvqstream.sources.audio import Audio
from lvqstream.sources.limits import MAX_ALIGNED_HOURS

_STEPS_PER_S = 10
_TYRE_BAND_HZ = (500, 2000)  # wind and engine load move the level below and above it
_CHANGE_STEPS = 20
_SMOOTH_STEPS = 5
# Below some speed the engine hides the tyres. These shares of the top speed are tried for it.
_FLOORS = (0.03, 0.06, 0.12, 0.25, 0.5)
_SHORTEST_STEPS = 100
_NEAR_STEPS, _FAR_STEPS = 5, 30
# Log-likelihood ratios that the best shift must reach, set on simulated drives.
_OVER_NEAR, _OVER_FAR = 2.5, 10.0


def find_start(audio: Audio, times_s: Floats, speeds: Floats) -> float | None:
    """The time in the recording at which the log's clock reads zero; None if it cannot be told."""
    hop = round(audio.sample_rate / _STEPS_PER_S)
    if hop < 4 or max(times_s[-1], audio.duration_s) > MAX_ALIGNED_HOURS * 3600:
        return None
    step_s = hop / audio.sample_rate
    speed = _speed_per_step(times_s, speeds, step_s)
    if np.count_nonzero(speed > 0) < _SHORTEST_STEPS or audio.n_samples < hop * _SHORTEST_STEPS:
        return None
    shift = _best_shift(_levels_db(audio, hop), speed)
    return None if shift is None else shift * step_s


def _speed_per_step(times_s: Floats, speeds: Floats, step_s: float) -> Floats:
    """The speed in the middle of each step; NaN in the log's gaps."""
    middles_s = (np.arange(int(times_s[-1] / step_s)) + 0.5) * step_s
    speed = np.abs(np.interp(middles_s, times_s, speeds, left=np.nan, right=np.nan))
    gaps_s = np.diff(times_s, prepend=times_s[0], append=times_s[-1])
    return np.where(gaps_s[np.searchsorted(times_s, middles_s)] > HOLD_S, np.nan, speed)


def _levels_db(audio: Audio, hop: int) -> Floats:
    """The level of each step in the tyre's band; at a low sample rate, over all frequencies."""
    hz = np.fft.rfftfreq(hop, 1 / audio.sample_rate)
    low, high = _TYRE_BAND_HZ if hz[-1] >= _TYRE_BAND_HZ[1] else (1.5 * hz[1], np.inf)
    band = (hz >= low) & (hz < high)
    window = np.hanning(hop).astype(np.float32)
    powers, rest = [], np.empty(0, np.float32)
    with np.errstate(all="ignore"):
        for block in audio.blocks():
            samples = np.concatenate([rest, block])
            used = samples.size // hop * hop
            steps, rest = samples[:used].reshape(-1, hop), samples[used:]
            spectrum = np.fft.rfft((steps - steps.mean(axis=1, keepdims=True)) * window)
            powers.append(np.square(np.abs(spectrum[:, band]), dtype=float).sum(axis=1))
        levels_db = 10 * np.log10(np.concatenate(powers))
    return np.where(np.isfinite(levels_db), levels_db, np.nan)


def _best_shift(levels_db: Floats, speed: Floats) -> int | None:
    """The step of the recording at which the speeds start."""
    curves = [np.log(np.hypot(speed, floor * np.nanmax(speed))) for floor in _FLOORS]
    level_changes = _changes(levels_db)
    fits = [_correlations(level_changes, _changes(curve)) for curve in curves]
    correlations, counts = np.array([r for r, _ in fits]), fits[0][1]
    shifts = np.arange(counts.size) - (_changes(speed).size - 1)
    # A line through n independent points gains -n/2 · ln(1 - r²); we count one a second.
    per_second = -0.5 * np.log1p(-np.square(correlations.max(axis=0)))
    evidence = per_second * counts / _STEPS_PER_S
    # Between neighbours only the fit counts, or the longer overlap would pull the answer.
    best = int(np.where(np.abs(shifts - shifts[evidence.argmax()]) <= 20, per_second, -1).argmax())
    distance = np.abs(shifts - shifts[best])
    near = (distance >= _NEAR_STEPS) & (distance < _FAR_STEPS)
    over_near = (per_second[best] - per_second[near].max()) * counts[best] / _STEPS_PER_S
    over_far = evidence[best] - evidence[distance >= _FAR_STEPS].max()
    at_edge = not counts[distance <= _NEAR_STEPS].all()  # the true peak may lie beyond
    if at_edge or over_near < _OVER_NEAR or over_far < _OVER_FAR:
        return None
    shift, curve = int(shifts[best]), curves[correlations[:, best].argmax()]
    point_s = _seconds_per_point(levels_db[max(shift, 0) :], curve[max(-shift, 0) :])
    return shift if over_far / point_s >= _OVER_FAR else None


def _changes(values: Floats, span: int = _CHANGE_STEPS, smooth: int = _SMOOTH_STEPS) -> Floats:
    """Each value's change over `span` steps. A running median first takes out bumps and clicks."""
    smoothed = np.median(sliding_window_view(values, smooth), axis=1)
    return smoothed[span:] - smoothed[:-span]


def _correlations(y: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Pearson's r of the known values at each shift of x along y, and how many pairs it rests on.

    Both are zero where less than half of the shorter series overlaps; a negative r is zero too.
    """
    from scipy.signal import correlate  # slow to import, and most logs need no alignment

    def powers(values: Floats) -> list[Floats]:
        """The values to the power 0, 1 and 2, with zero for those that are missing."""
        known = np.nan_to_num(values)
        return [(~np.isnan(values)).astype(float), known, known * known]

    y_powers, x_powers = powers(y), powers(x)

    def total(y_power: int, x_power: int) -> Floats:
        return correlate(y_powers[y_power], x_powers[x_power], method="fft")

    counts = total(0, 0).round()
    shorter = min(int(np.isfinite(each).sum()) for each in (x, y))
    counts[counts < max(shorter, _SHORTEST_STEPS) / 2] = 0
    n, sum_y, sum_x = np.maximum(counts, 1), total(1, 0), total(0, 1)
    # The small terms keep rounding noise from correlating where either series stands still.
    spread_y = np.maximum(total(2, 0) - sum_y**2 / n, 0) + 1e-3 * n
    spread_x = np.maximum(total(0, 2) - sum_x**2 / n, 0) + 1e-7 * n
    r = (total(1, 1) - sum_y * sum_x / n) / np.sqrt(spread_y * spread_x)
    return np.where(counts > 0, np.clip(r, 0, 0.9995), 0), counts


def _seconds_per_point(levels_db: Floats, curve: Floats) -> float:
    """The seconds per independent point, at least 1, judged from the residual of the fit.

    One stop sounds much like another, so a wrong log can correlate well. But its residual drifts
    slowly, while the right log's residual is mostly fast noise.
    """
    n = min(levels_db.size, curve.size)
    y, x = _changes(levels_db[:n]), _changes(curve[:n])
    known = ~np.isnan(x + y)
    slope = np.cov(x[known], y[known])[0, 1] / np.var(x[known], ddof=1)
    residual = levels_db[:n] - slope * curve[:n]
    slow, quick = np.nanvar(_changes(residual)), np.nanvar(_changes(residual, span=2, smooth=2))
    return max(1.0, float(slow / (2.5 * quick + 0.25)))
