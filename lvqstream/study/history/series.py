"""A wheel's readings as arrays, with what their models knew of their errors."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Bools, Floats, assign
from lvqstream.model import Model, Quantity
from lvqstream.model.quantity import Readings
from lvqstream.study.history.readings import label_order
from lvqstream.study.history.records import Drive, Scale


class ReadingSeries(NamedTuple):
    """One entry per drive. One that told nothing has NaN values, and the rest of the one before."""

    values: Floats  # a column, or one for each of the present model's classes
    errors: Floats
    low: Floats  # these three are its model's `Scale`
    high: Floats
    lasting_errors: Floats
    new_model: Bools  # whether another heard the drive before

    @classmethod
    def of(
        cls, model: Model, drives: Sequence[Drive], scales: Mapping[str, Scale]
    ) -> "ReadingSeries":
        order = [0] if model.quantity else label_order(model)
        values, rows = np.full((len(drives), len(order)), np.nan), []
        name, error = next((each.model for each in drives if each.reading), model.fingerprint), 1.0
        for row, drive in enumerate(drives):
            before = name
            if drive.reading:
                values[row, order] = drive.reading.values
                name, error = drive.model, drive.reading.standard_error
            scale = scales[name]
            rows.append((error, scale.low, scale.high, scale.lasting_errors, name != before))
        return cls(values, *map(np.array, zip(*rows, strict=True)))

    def over(self, units: Floats) -> "ReadingSeries":
        """With each drive's numbers divided by its entry of `units`."""
        return ReadingSeries._make(
            [*((column.T / units).T for column in self[:-1]), self.new_model]
        )

    def lasting_variances(self, levels: Floats) -> Floats:
        """What stays with the tyres however often they are driven, for a row of levels a drive."""
        along = ((levels - self.low[:, None]) / (self.high - self.low)[:, None]).clip(0, 1)
        return (self.lasting_errors[:, :1] + along * np.diff(self.lasting_errors)) ** 2

    @property
    def own_variances(self) -> Floats:
        """What more drives can average away; NaN for a drive that told nothing."""
        whole = self.errors**2
        return np.maximum(whole - self.lasting_variances(self.values[:, :1])[:, 0], 0.01 * whole)

    @property
    def shifts(self) -> Floats:
        """The variance of the step from one model's lasting error to the next one's."""
        lasting = np.square(self.lasting_errors).mean(axis=1)
        return self.new_model * (lasting + np.roll(lasting, 1))

    def bounded(self, quantity: Quantity, readings: Floats) -> Readings:
        """Rows of centre, low and high, each within the range that its own model knew."""
        found = Readings.blank(len(readings))
        for low, high in {*zip(self.low.tolist(), self.high.tolist(), strict=True)}:
            rows = np.flatnonzero((self.low == low) & (self.high == high))
            assign(found, rows, quantity.replace(low=low, high=high).bounded(*readings[rows].T))
        return found
