"""Which blocks of features a campaign can have beside its spectrum."""

from lvqstream import tuning
from lvqstream.errors import require
from lvqstream.model import Envelope, FrontEnd, Spread
from lvqstream.model.features import ENVELOPE_FFT, SPECTRUM, Feature
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.settings import Settings

ORDER_BANDS = 64
_NEEDS = {
    Spread.name: f"a window of {Spread.fewest_frames} frames or more",
    Envelope.name: "speeds in a unit of rotation (rpm, Hz, rad/s) or of a road, no --sample-rate "
    f"above the audio's, and a window of {Envelope.fewest_frames} frames or more, up to "
    f"{ENVELOPE_FFT}, that lasts from {tuning.FEWEST_TURNS} turns to a few hundred",
}


def envelope_samples(front_end: FrontEnd, window_frames: int, settings: Settings) -> int:
    """Per hop: as many as its FFT has room for, or none if the envelope is not to be tried."""
    if settings.value is not None or Envelope.name not in (settings.features or [Envelope.name]):
        return 0
    most = min(ENVELOPE_FFT // window_frames, front_end.hop)
    return most and 1 << (most.bit_length() - 1)


def offered_blocks(
    corpus: Corpus, turns_per_speed: float | None, settings: Settings
) -> tuple[Feature, ...]:
    """Those that can be measured. One that `settings` ask for and cannot be is refused."""
    front_end, window_frames = corpus.front_end, corpus.window_frames
    top_speed = max(float(abs(each.speeds()).max()) for each in corpus.recordings)
    found: list[Feature] = [Spread()]
    if turns_per_speed and front_end.envelope:
        top_hz, (low, high) = turns_per_speed * top_speed, tuning.ORDERS
        if top_hz * window_frames * front_end.hop_s >= tuning.FEWEST_TURNS:
            high = min(high, front_end.envelope / front_end.hop_s / 2 / top_hz)
            found += [Envelope(turns_per_speed, low, high, ORDER_BANDS)] if high > 2 * low else []
    found = [each for each in found if window_frames >= each.fewest_frames]
    for name in {*(settings.features or ())} - {SPECTRUM}:
        require(name in [each.name for each in found], f"--features {name} needs {_NEEDS[name]}")
    return tuple(found)
