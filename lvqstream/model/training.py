"""The record of what a model was trained on."""

from lvqstream.model.value import Value

NOT_VALIDATED = "not validated on unseen groups"
SIMULATED = "trained on simulated data"


class Heard(Value, frozen=True):
    """A recording that the prototypes or the thresholds were fitted on."""

    name: str
    label: str
    group: str | None
    seconds: float
    fingerprint: str  # of the samples, so that a renamed copy is recognised


class Training(Value, frozen=True):
    """`held_out` maps the names of scores to fractions, measured as `split` says."""

    recordings: tuple[Heard, ...] = ()
    simulated: bool = False
    unseen_groups: bool = False
    split: str = ""
    settings: dict[str, str | int | float | bool | None] = {}  # noqa: RUF012 (msgspec copies it)
    held_out: dict[str, float] = {}  # noqa: RUF012
    warnings: tuple[str, ...] = ()

    @property
    def caveats(self) -> list[str]:
        """What every summary of the model must say."""
        return [SIMULATED] * self.simulated + [NOT_VALIDATED] * (not self.unseen_groups)
