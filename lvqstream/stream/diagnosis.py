"""The simplest change that would explain unfamiliar windows: another speed, or another spectrum.

Fits are weighed as the gate weighs, so they look past what roads change anyway.
"""

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.model import Model
from lvqstream.text import hertz

_FACTORS = np.exp(0.02 * np.arange(-70, 71))  # from a quarter to four times, in steps of 2%
_SPEED_STEPS = 128
_SPEED_FIT = 0.6  # another speed must leave at most this share of the squared residual
_HALF_WIDTHS = (0.1, 0.2, 0.35, 0.6, 1.0)  # of a bump, in octaves, to where it is half as high
_CENTRES = 48


def fitting_speed_factor(
    model: Model, residuals: Floats, nearest: Ints, speeds: Floats
) -> float | None:
    """The factor on the logged speeds that would make these windows familiar, if there is one."""
    book, gate, (low, high) = model.codebook, model.gate, model.speed_range
    if book.basis.size == 1 or high <= low:
        return None
    # The prototypes of a class are taken together, which is near enough for a hint.
    members = np.eye(book.n_classes)[book.owners]
    prototypes = np.einsum("npf,pk->nkf", book.prototypes(speeds[:, None]), members)
    levels = residuals + (prototypes / members.sum(axis=0)[:, None])[range(len(speeds)), nearest]

    grid = np.linspace(low, high, _SPEED_STEPS)
    heard, expected = gate.whiten(levels), gate.whiten(book.prototypes(grid[:, None]))
    misfits = np.square(expected).sum(axis=2, keepdims=True) - 2 * expected @ heard.T
    misfits = (misfits.min(axis=1) + np.square(heard).sum(axis=1)) / book.n_features
    tried = np.outer(_FACTORS, speeds).clip(low, high)
    steps = np.rint((tried - low) / (grid[1] - low)).astype(int)
    by_factor = misfits[steps, range(len(speeds))].mean(axis=1)
    best = by_factor.argmin()
    better = by_factor[best] <= _SPEED_FIT * by_factor[len(_FACTORS) // 2]
    # Speeds pushed past an end of the range all fit alike, which says nothing of the factor.
    inside = np.mean((low < tried[best]) & (tried[best] < high)) >= 0.5
    familiar = by_factor[best] <= gate.window_limit**2
    return float(_FACTORS[best]) if better and inside and familiar else None


def spectral_change(model: Model, residual: Floats) -> str | None:
    """In words, the one tilt, bump or shelf that explains most of a mean residual."""
    centres_hz, edges_hz = model.front_end.centres_hz, model.front_end.edges_hz
    octaves = np.log2(centres_hz)
    shapes = {"tilt": octaves}
    for centre in octaves[:: -(-len(octaves) // _CENTRES)]:
        for width in _HALF_WIDTHS:
            low, high = np.exp2([centre - width, centre + width]).clip(edges_hz[0], edges_hz[-1])
            where = f"from {hertz(_rounded(low))} to {hertz(_rounded(high))} Hz"
            shapes[where] = 0.5 ** (((octaves - centre) / width) ** 2)
        shapes[f"above {hertz(_rounded(2**centre))} Hz"] = 1 / (1 + 64 ** (centre - octaves))
    curves = np.array(list(shapes.values()))
    if not model.front_end.calibrated:
        curves -= curves.mean(axis=1, keepdims=True)
    elif np.abs(residual.mean()) > 2 * residual.std():
        return f"{residual.mean():+.1f} dB in all bands against training"

    curves, whitened = model.gate.whiten(curves), model.gate.whiten(residual)
    sizes_db = curves @ whitened / np.square(curves).sum(axis=1).clip(min=1e-12)
    explained = sizes_db * (curves @ whitened) / max(whitened @ whitened, 1e-12)
    best = explained.argmax()
    if explained[best] < 0.25:  # no simple shape does, so name the band that is furthest off
        band = np.abs(residual).argmax()
        if abs(residual[band]) < 0.05:
            return None
        return f"off in many bands, most at {hertz(centres_hz[band])} Hz ({residual[band]:+.1f} dB)"
    if best == 0:
        return f"tilted by {sizes_db[0]:+.1f} dB an octave against training"
    return f"{sizes_db[best]:+.1f} dB {list(shapes)[best]} against training"


def _rounded(hz: float) -> float:
    """To two digits, which is all that the fit supports."""
    return float(f"{hz:.2g}")
