"""What a model needs of the recordings that it is given."""

from lvqstream.model import Model
from lvqstream.sources.manifest import Recording, Recordings, Wanted, read_recordings


def wanted_by(model: Model, *, measured: bool = False) -> Wanted:
    """If `measured`, also the labels or the values that it is scored against."""
    return Wanted(
        unit=model.speed_unit,
        labelled=measured,
        value=model.quantity.name if measured and model.quantity else None,
        speeds="needed" if model.uses_speed else "ignored",
    )


def recordings_for(model: Model, source: Recordings, *, measured: bool = False) -> list[Recording]:
    return read_recordings(source, wanted_by(model, measured=measured))
