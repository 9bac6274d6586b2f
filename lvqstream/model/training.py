"""The record of what a model was trained on."""

from msgspec import field

from lvqstream.model.value import Value

NOT_VALIDATED = "not validated on unseen groups"
CONFOUNDED = "possibly hearing a manifest column in place of the class"
SIMULATED = "trained on simulated data"


class TrainingRecord(Value, frozen=True):
    """A recording that the prototypes or the thresholds were fitted on."""

    name: str
    label: str
    group: str | None
    seconds: float
    fingerprint: str  # of the samples, so that a renamed copy is recognised
    value: float | None = None


class Training(Value, frozen=True):
    """`held_out` maps the names of scores to their figures, measured as `split` says."""

    recordings: tuple[TrainingRecord, ...] = ()
    calibration: tuple[TrainingRecord, ...] = ()  # those that only the thresholds were fitted on
    simulated: bool = False
    unseen_groups: bool = False
    confounded: bool = False
    split: str = ""
    recipe: dict[str, str | bool | int | float | list[int] | None] = field(default_factory=dict)
    held_out: dict[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    # A value model's baselines: weights on a window's mean levels, its speed and 1; and a constant.
    ridge: tuple[float, ...] = ()
    median_value: float | None = None

    @property
    def caveats(self) -> list[str]:
        """What every summary of the model must say."""
        applies = {
            SIMULATED: self.simulated,
            NOT_VALIDATED: not self.unseen_groups,
            CONFOUNDED: self.confounded,
        }
        return [caveat for caveat, holds in applies.items() if holds]
