"""How much each band's level varies within a window, as further evidence of the class."""

import numpy as np

from lvqstream.errors import require
from lvqstream.model.frozen import Frozen

FEWEST_FRAMES = 8  # of a window; fewer give no usable standard deviation


class Spread(Frozen, frozen=True):
    """Adds ‖omega·(s − prototypes[k])‖² to a window's distance from class k.

    s holds each band's standard deviation in dB over the window's frames. Knocks and beats show
    there and not in the mean.
    """

    prototypes: np.ndarray
    omega: np.ndarray

    def __post_init__(self) -> None:
        self._freeze("prototypes", 2)
        self._freeze("omega", 2)
        fits = self.omega.shape[1] == self.prototypes.shape[1] >= len(self.omega)
        require(fits, "the spread's metric does not fit its prototypes")
