"""Models and audio that reach every branch of the runtime."""

from functools import cache

import numpy as np

from lvqstream import Stream
from lvqstream.model import FrontEnd, RejectRule, VerdictRule
from tests.factories import LABELS, RATE, hum, hum_model, random_codebook


def pcm(samples):
    return np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16)


@cache
def eventful_drive():
    """A minute at 8 kHz with every class, fault and gap: samples, which were lost, a speed log."""
    rng = np.random.default_rng(5)
    samples = np.concatenate([hum(label, 20, seed=1) for label in LABELS])

    def part(start_s, end_s):
        return slice(round(start_s * RATE), round(end_s * RATE))

    samples[part(3.1, 5.4)] = 0.25 + rng.integers(-1, 2, 18400) / 32768  # dead, with an offset
    samples[part(8.2, 10.3)] *= 60  # clipped
    samples[part(12, 14.2)] += 0.3 * np.sin(np.arange(17600) * 2.4)  # a foreign whistle
    samples[part(16, 19)] += hum("half-worn", 3, seed=2)  # between two classes
    samples[part(42, 46)] /= 50
    lost = np.zeros(len(samples), bool)
    lost[part(22.3, 22.9)] = lost[part(50, 50.001)] = True

    times_s = np.arange(0.37, 60, 0.1)
    speeds = 70 + 65 * np.sin(times_s / 4)
    speeds[(times_s > 44) & (times_s < 44.5)] = np.nan
    logged = (times_s < 26) | (times_s > 31.7)
    return pcm(samples), lost, (times_s[logged], speeds[logged])


def variant(*, frame=256, bands=32, calibrated=False, measure="rho3", window=8, **codebook):
    """Random prototypes, with thresholds that split the eventful drive's windows."""
    front_end = FrontEnd.design(RATE, frame=frame, bands=bands, calibrated=calibrated)
    book = random_codebook(np.random.default_rng(3), features=front_end.n_bands, **codebook)
    if calibrated:
        coefficients = book.coefficients.copy()
        coefficients[:, 0] -= 65
        book = book.replace(coefficients=coefficients)
    rule = RejectRule(measure, 40.0, [0.0] * 3)
    model = hum_model(window_frames=window, front_end=front_end, codebook=book, reject=rule)
    samples, _, log = eventful_drive()
    stream = Stream(model)
    stream.report_speed(*log)
    seen = stream.push(samples)

    def split(values, share):
        return float(np.mean(np.quantile(values[seen.accepted], [share - 0.07, share + 0.07])))

    thresholds = split(seen.reliability, 0.4) * np.array([0.9, 1, 1.1])
    margins = split(seen.verdict_margin, 0.4) * np.array([1.1, 1, 0.9])
    return model.replace(
        reject=RejectRule(measure, 40.0, thresholds, split(seen.residual_db, 0.8)),
        verdict=VerdictRule(margins, prior_windows=2.0, memory_windows=40.0),
    )


@cache
def reference_model():
    """The model of the budgets: three classes, cubic, rank 8, 64 bands up to Nyquist."""
    return hum_model(
        window_frames=94,
        front_end=FrontEnd.design(48000),
        codebook=random_codebook(np.random.default_rng(0)),
        reject=RejectRule("rho3", 1.0, [0.01] * 3, residual_limit_db=30.0),
    )
