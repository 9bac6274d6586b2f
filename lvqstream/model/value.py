"""What the model's frozen values share."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import DTypeLike

from lvqstream.errors import require
from lvqstream.kernels.jit import as_input

LARGEST = 1e30  # leaves float32 some room for the sums that follow


class Value(msgspec.Struct, frozen=True, eq=False, dict=True, forbid_unknown_fields=True):
    """Checked whenever one is made, in code or from a file, since kernels check no bounds."""

    def _freeze(self, name: str, *ranks: int, dtype: DTypeLike = np.float64) -> None:
        """Replace a field by a read-only array of finite numbers that has one of these ranks."""
        given = np.array(getattr(self, name), np.float64)
        require(given.ndim in ranks, f"{name} has the wrong shape")
        require(np.all(np.abs(given) <= LARGEST), f"{name} holds numbers that are not finite")
        if np.issubdtype(dtype, np.integer):
            require(np.all((given % 1 == 0) & (abs(given) < 2**31)), f"{name} must be integers")
        msgspec.structs.force_setattr(self, name, as_input(given, dtype))

    def replace(self, **changes: Any) -> Any:
        """A checked copy with some fields changed."""
        return type(self)(**(msgspec.structs.asdict(self) | changes))
