import hashlib

import numpy as np
import pytest

from lvqstream.sources.audio.fingerprint import fingerprint_of


@pytest.mark.parametrize("size", [1000, 1 << 14, 1 << 20])
def test_it_hashes_whole_pieces_after_the_lead_in_however_the_audio_is_cut(size):
    sound = np.random.default_rng(0).integers(1, 9000, 5 * 16384 - 1, np.int16)
    samples = np.r_[np.zeros(2500, np.int16), sound]
    pieces = [(sound[n * 16384 :][:16384] / 32768).astype("<f4") for n in (0, 1, 2)]
    expected = "-".join(hashlib.sha256(piece).hexdigest()[:12] for piece in pieces)
    for same in (samples, samples / np.float32(32768)):
        assert fingerprint_of(np.split(same, range(size, len(same), size))) == expected
