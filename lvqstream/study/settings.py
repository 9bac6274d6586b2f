"""What a user may decide about training."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from lvqstream.builtin import make_builtin
from lvqstream.errors import require
from lvqstream.model import Costs, FrontEnd
from lvqstream.model.features import FEATURES, SPECTRUM, Envelope
from lvqstream.model.front_end import Scale
from lvqstream.model.model import MAX_WINDOW_FRAMES
from lvqstream.model.rules import MEASURES, Measure
from lvqstream.sources.tables.costs import read_costs
from lvqstream.sources.units import convert, is_road_unit
from lvqstream.stream.resample import usable_hz
from lvqstream.study.corpus.values import check_limits

Variant = Literal["lvq1", "glvq", "grlvq", "gmlvq"]
BasisKind = Literal["polynomial", "network"]

STANDING_KMH = 20.0
BANDS, FEW_BANDS = 64, 32
_FOR_LVQ = "variant", "basis", "layers", "shrinkage", "prototypes", "rank", "metric_degree"
_FOR_CLASSES = *_FOR_LVQ, "measure"
_FOR_LIMITS = "reject_cost", "error_cost", "cost_table", "max_wrong"
_FOR_SPEEDS = "min_speed", "degree", "basis", "shrinkage", "metric_degree", "speed_unit"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `lvqstream train`. What is left at None is chosen on held-out data."""

    value: str | None = None  # the column of a measured quantity, to learn in place of labels
    limits: Sequence[float] = ()
    baseline: bool = False  # learn normal sound alone, and answer whether a sound has changed
    hold_out: str | None = None  # the column of the level above `group`, in place of `make`
    speed_unit: str = "km/h"
    min_speed: float | None = None
    window_s: float = 1.0
    memory_s: float = 600.0
    frame: int = 1024
    bands: int | None = None
    low_hz: float = 0.0
    high_hz: float | None = None
    scale: Scale | None = None
    sample_rate: int | None = None
    calibrated: bool = False
    features: Sequence[str] | None = None
    variant: Variant = "gmlvq"
    basis: BasisKind = "polynomial"
    degree: int | None = None
    shrinkage: float | None = None
    layers: tuple[int, ...] | None = None
    prototypes: int | None = None
    rank: int | None = None
    metric_degree: int = 0
    measure: Measure = "probability"
    max_wrong: float | None = None
    reject_cost: float = 3.0
    error_cost: float = 15.0
    cost_table: str | os.PathLike[str] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        make_builtin(self)
        require(self.speed_unit.strip(), "--speed-unit must not be blank")
        require(math.isfinite(self.min_speed or 0), "--min-speed must be a finite number")
        require(0 < self.memory_s < math.inf, "--memory must be a positive number of seconds")
        variants = get_args(Variant)
        require(self.variant in variants, f"--variant must be one of {', '.join(variants)}")
        require(self.scale in (None, "linear", "mel"), "--scale must be linear or mel")
        check_answering(self.measure, self.max_wrong)
        require(0 <= self.seed < 2**32, "--seed must be 0 to 4294967295")
        check_limits(self.limits)
        require(isinstance(self.hold_out, str | None), "--hold-out must name a column")
        if self.features is not None:
            object.__setattr__(self, "features", _features(self.features, self.value))
        require(self.value is not None or not len(self.limits), "--limits needs --value")
        if self.value is not None:
            named = isinstance(self.value, str) and self.value.strip()
            require(named, "--value must name a column")
            require(not self.baseline, "give --baseline or --value, not both")
            self._refuse(_FOR_CLASSES, "is for classes, not for --value")
            self._refuse(() if len(self.limits) else _FOR_LIMITS, "needs --limits")
        elif self.baseline:
            self._refuse(_FOR_CLASSES + _FOR_LIMITS, "is for classes, not for --baseline")
            names = {SPECTRUM, *(self.features or ())}
            require(
                names <= {SPECTRUM, Envelope.name},
                "a baseline always has the spectrum, and --features can add only the envelope",
            )
            object.__setattr__(self, "features", _features(list(names), None))
        # These come last, so that none asks for an option which the kind of model refuses.
        network = self.basis == "network"
        adaptive = network or self.degree or self.shrinkage
        require(self.variant != "lvq1" or not adaptive, "lvq1 is static: use --variant glvq")
        require(not network or self.degree is None, "--degree is for --basis polynomial")
        require(network or self.layers is None, "--layers needs --basis network")
        require(self.variant == "gmlvq" or self.rank is None, "--rank needs --variant gmlvq")
        has_metric = self.variant in ("grlvq", "gmlvq")
        require(has_metric or not self.metric_degree, "--metric-degree needs grlvq or gmlvq")

    def _refuse(self, names: Sequence[str], why: str, *, static: Sequence[str] = ()) -> None:
        """Any of these fields that asks for something. Those that are `static` may be 0."""
        for name in names:
            option = "costs" if name == "cost_table" else name.replace("_", "-")
            usual = getattr(Settings, name), *[1] * (name == "prototypes"), *[0] * (name in static)
            require(getattr(self, name) in usual, f"--{option} {why}")

    @property
    def standing_speed(self) -> float | None:
        """The speed below which audio is left out, if there is one."""
        if self.min_speed is None and is_road_unit(self.speed_unit):
            return convert(STANDING_KMH, "km/h", self.speed_unit)
        return self.min_speed

    def check_for_no_speed(self) -> None:
        """Refuse what only speeds give a meaning."""
        why = 'needs speeds; add a "speed" column, or leave it out'
        self._refuse(_FOR_SPEEDS, why, static=("degree", "shrinkage"))

    def costs(self, labels: tuple[str, ...], encoding: str | None = None) -> Costs:
        costs = Costs.uniform(max(1, len(labels)), reject=self.reject_cost, error=self.error_cost)
        if self.cost_table is None:
            return costs
        return costs.replace(errors=read_costs(Path(self.cost_table), labels, encoding))

    def front_ends(self, lowest_rate: int) -> list[FrontEnd]:
        """The candidates: a few mel bands if that is left open, then each upper edge.

        A baseline gets the first alone, up to the top, as nothing says where a fault will sound.
        """
        rate = self.sample_rate or lowest_rate
        top_hz = rate / 2 if rate <= lowest_rate else usable_hz(lowest_rate)
        least_hz = self.low_hz + 16 * rate / self.frame  # fewer bins are not worth trying
        highs = [high for high in (4000.0, 8000.0) if least_hz < high < 0.8 * top_hz] + [top_hz]
        if self.high_hz is not None or self.baseline:
            highs = [top_hz if self.high_hz is None else self.high_hz]
        design = partial(
            FrontEnd.design, rate, frame=self.frame, low_hz=self.low_hz, calibrated=self.calibrated
        )
        bands = BANDS if self.bands is None else self.bands
        front_ends = [design(bands=bands, high_hz=hz, scale=self.scale or "linear") for hz in highs]
        if self.bands is None and front_ends[0].n_bands > FEW_BANDS:
            front_ends.insert(
                0, design(bands=FEW_BANDS, high_hz=highs[0], scale=self.scale or "mel")
            )
        return [front_end.decimated() for front_end in front_ends[: 1 if self.baseline else None]]


def _features(given: str | Sequence[str], value: str | None) -> tuple[str, ...]:
    """In the order of `FEATURES`, from a list or from text with commas."""
    names = {
        str(n).strip().lower() for n in (given.split(",") if isinstance(given, str) else given)
    }
    require(
        names and names <= set(FEATURES), f"--features takes one or more of {', '.join(FEATURES)}"
    )
    require(value is None or names == {SPECTRUM}, "a model of a --value has only the spectrum")
    return tuple(name for name in FEATURES if name in names)


def check_answering(measure: str, max_wrong: float | None) -> None:
    require(measure in MEASURES, f"--measure must be one of {', '.join(MEASURES)}")
    require(
        max_wrong is None or 0 < max_wrong < 1,
        "--max-wrong is a share between 0 and 1, such as 0.02 for 2%",
    )


def frames_in(window_s: float, front_end: FrontEnd) -> int:
    """A window as a whole number of hops, at least one."""
    longest_s = MAX_WINDOW_FRAMES * front_end.hop_s
    require(0 <= window_s <= longest_s, f"--window must be 0 to {math.floor(longest_s)} s")
    return max(1, round(window_s / front_end.hop_s))
