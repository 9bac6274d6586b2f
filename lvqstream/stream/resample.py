"""Audio at another rate than the model's."""

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import require
from lvqstream.kernels.front_end.faults import any_lost, resampled_faults
from lvqstream.model import FrontEnd

PASSBAND = 0.913  # soxr is flat up to this share of the lower rate's Nyquist frequency
_HALF_TAPS = 63


def usable_hz(sample_rate: int) -> int:
    """An upper band edge that audio at this rate still serves once it is resampled upward."""
    return int(0.9 * sample_rate / 2)


class LowPass:
    """Takes the upper octave off oversampled audio, which an envelope must not hear."""

    def __init__(self) -> None:
        self._taps = np.sinc(np.arange(-_HALF_TAPS, _HALF_TAPS + 1) / 2) / 2
        self._taps *= np.blackman(len(self._taps))
        self._before: Floats = np.zeros(len(self._taps) - 1)

    def push(self, samples: Floats) -> Floats:
        joined = np.concatenate([self._before, samples])
        self._before = joined[len(samples) :]
        return np.convolve(joined, self._taps, "valid")[: len(samples)].astype(np.float32)


class Resampler:
    """Resamples a stream, giving the same samples however it is cut into blocks.

    It gives `oversampling` times the model's rate, at which frames that many times as long have
    the same bins. That is 2 for bands near the model's Nyquist frequency, which the filter would
    attenuate, and a fraction for a model that would only filter the samples down again.
    """

    def __init__(self, sample_rate: int, front_end: FrontEnd) -> None:
        import soxr

        target, top_hz = front_end.sample_rate, front_end.edges_hz[-1]
        advice = f"record at {target} Hz, or train with --high {usable_hz(sample_rate)}"
        require(
            not front_end.envelope or sample_rate >= PASSBAND * target,
            f"audio at {sample_rate} Hz lacks the highs that this model's envelope was taken "
            f"from; {advice} --sample-rate {sample_rate}",
        )
        require(
            sample_rate >= target or top_hz <= PASSBAND * sample_rate / 2,
            f"audio at {sample_rate} Hz lacks the model's upper bands, which reach "
            f"{top_hz:.0f} Hz; {advice}",
        )
        self.oversampling: float = 2 if top_hz > PASSBAND * target / 2 else 1
        if front_end.decimation > 1 and not front_end.envelope:
            self.oversampling = 1 / front_end.decimation
        self._source_rate, self._target_rate = int(sample_rate), target
        self._soxr = soxr.ResampleStream(
            sample_rate, target * self.oversampling, 1, dtype="float32"
        )
        self._waiting = np.empty(0, np.float32)  # the originals, from the next frame's first
        self._phase, self._hop = 0, front_end.hop * self._source_rate  # in seconds times both rates
        self._ahead = 0  # how much longer the output is than the input, likewise

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        first, self._waiting = len(self._waiting), np.concatenate([self._waiting, samples])
        if any_lost(self._waiting, first, len(self._waiting)):
            samples = np.where(np.isfinite(samples), samples, np.float32(0))
        resampled: Floats = self._soxr.resample_chunk(samples[:, None], last)  # quicker as a column
        self._ahead += round(len(resampled) / self.oversampling * self._source_rate)
        self._ahead -= len(samples) * self._target_rate
        # soxr may round the length up, and the last frame would then depend on the oversampling.
        return resampled[:-1, 0] if last and self._ahead > 0 else resampled[:, 0]

    def judge(self, faults: Ints) -> None:
        """Correct the next frames' faults, since filtering smears clipping, dither and gaps."""
        resampled_faults(self._waiting, self._phase, self._hop, self._target_rate, faults)
        used, self._phase = divmod(self._phase + len(faults) * self._hop, self._target_rate)
        self._waiting = self._waiting[used:]
