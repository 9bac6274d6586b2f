"""What counts as a sound that the model has heard before."""

from functools import cached_property

import numpy as np
from msgspec import field, structs

from lvqstream.errors import require
from lvqstream.kernels.deciding.gate import Limits
from lvqstream.model.frozen import LARGEST, Frozen
from lvqstream.model.rules import NEVER

MAX_GAPS = 256
OLD_GATE = (
    "This is the gate of format version 1, which misses faint noise and small changes of spectrum; "
    "`lvqstream calibrate` fits the new one"
)


class Gate(Frozen, frozen=True):
    """Limits on a window's residual: its mean spectrum less the winning prototype.

    `whitener` is a lower-triangular matrix, row after row, that gives held-out residuals a variance
    of 1 in every direction. Without one, the residual stays in dB. A window's novelty is the RMS of
    the whitened residual. The recent novelty is that of its running mean over `recent_windows`,
    divided by what is expected of such a mean when `lasting_share` of the variance lasts all drive.

    Each row of `gaps` is a class and two speeds between which it was not heard. Both limits widen
    there, by up to `gap_widening` times at `gap_speed` from either end.

    A window's level is the mean of its bands in dB re full scale²/Hz. It rises by `db_per_decade`
    for each tenfold speed. Less that, it must reach `faintest_db`, which is stated for the model's
    `faint_speed`, and its running standard deviation must stay within `loudness_limit_db`. The
    defaults let everything pass.
    """

    whitener: np.ndarray = field(default_factory=lambda: np.empty(0))
    window_limit: float = NEVER
    recent_limit: float = NEVER
    recent_windows: float = 1.0
    lasting_share: float = 1.0
    gaps: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    gap_widening: float = 1.0
    gap_speed: float = 1.0
    faintest_db: float = -NEVER
    db_per_decade: float = 0.0
    loudness_limit_db: float = NEVER

    def __post_init__(self) -> None:
        self._freeze("whitener", 1)
        if not np.size(self.gaps):  # JSON keeps no shape for an empty table
            structs.force_setattr(self, "gaps", np.empty((0, 3)))
        self._freeze("gaps", 2)
        fits = self.gaps.shape[1] == 3 and len(self.gaps) <= MAX_GAPS
        require(fits, f"a gate has up to {MAX_GAPS} gaps, each a class and two speeds")
        limits = self.window_limit, self.recent_limit, self.loudness_limit_db
        require(all(0 <= each <= LARGEST for each in limits), "a limit must not be negative")
        require(1 <= self.recent_windows <= LARGEST, "the gate needs at least one recent window")
        require(0 <= self.lasting_share <= 1, "the lasting share must be 0 to 1")
        widens = 1 <= self.gap_widening <= LARGEST and 0 < self.gap_speed <= LARGEST
        require(widens, "a gap in speed can only widen the gate")
        finite = abs(self.faintest_db) <= LARGEST and abs(self.db_per_decade) <= LARGEST
        require(finite, "the gate's levels must be finite")

    @property
    def is_whitened(self) -> bool:
        """False for a model from format version 1, whose gate is the plain RMS residual."""
        return bool(self.whitener.size)

    def whiten(self, residuals: np.ndarray) -> np.ndarray:
        """Residuals, with the bands on the last axis, in units of their held-out spread."""
        return residuals @ self._matrix.T if self.is_whitened else residuals

    @cached_property
    def _matrix(self) -> np.ndarray:
        bands = int((2 * len(self.whitener)) ** 0.5)
        matrix = np.zeros((bands, bands))
        matrix[np.tril_indices(bands)] = self.whitener
        return matrix

    def limits(self, faint_speed: float) -> Limits:
        values = [*(getattr(self, name) for name in Limits._fields[:-1]), faint_speed]
        return Limits._make(each if np.ndim(each) else float(each) for each in values)
