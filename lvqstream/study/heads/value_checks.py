"""What makes a value model's training data or scores doubtful."""

from collections.abc import Iterator

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import require
from lvqstream.model import Model
from lvqstream.model.rules import Measure
from lvqstream.model.words import words_for
from lvqstream.study.corpus.checks import (
    CONFOUNDING,
    MOST_OF_CHANCE_ERROR,
    NO_GROUPS,
    extra_columns,
)
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.groups import joined, numbered
from lvqstream.study.heads.base import Head
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.text import counted, quoted, some
from lvqstream.tuning import VALIDATING_GROUPS

_HALF_WIDTHS = 2.5  # of its interval, by which a held-out drive must miss its value
_FAR_OUT = 1.5  # times the range of the middle 80% of values, beyond it
_GROUPS_FOR_INTERVALS = 10
_ENTANGLED = 0.7  # a correlation
_GIVEN_AWAY = 0.5  # of the variance; a day for each half of the range explains about 0.7


class ValueChecks(Head):
    CHECK = "Check these values"

    def misleading(self, corpus: Corpus) -> Iterator[str]:
        assert corpus.quantity is not None
        name = quoted(corpus.quantity.name)
        if not corpus.grouped.all():
            yield NO_GROUPS.format(words_for(corpus), name)
        elif (groups := corpus.groups_per_class[0]) < _GROUPS_FOR_INTERVALS:
            yield (
                f"Only {counted(groups, 'group')}: the intervals rest on how those few were "
                f"missed. Record at least {_GROUPS_FOR_INTERVALS}, over the whole range of {name}."
            )
        speeds = [features.speeds().mean() for features in corpus.recordings]
        if np.ptp(speeds) > 0 and abs(np.corrcoef(speeds, corpus.values)[0, 1]) > _ENTANGLED:
            yield (
                f"The recordings' speeds rise or fall with {name}, so speed alone would hint at "
                "it. Record each value at all speeds."
            )

    def confounding_columns(self, corpus: Corpus) -> Iterator[str]:
        """An entry within one group is held out with it. A car's wheels count as one group."""
        assert corpus.quantity is not None
        name = corpus.quantity.name
        groups = numbered(joined(corpus.groups.tolist(), corpus.files.tolist()))
        for column, cells in extra_columns(corpus).items():
            explained = _explained(corpus.values, numbered(cells), groups)
            if explained > _GIVEN_AWAY and column != name:
                how = f"alone, it explains {explained:.0%} of the variance of {quoted(name)}"
                yield CONFOUNDING.format(
                    column=quoted(column), answer="value", how=how, where="at each value"
                )

    def contradicted(self, model: Model, outcomes: Outcomes) -> list[str]:
        """A mistyped value widens every interval, so it is also sought among the values alone."""
        values, heard = outcomes.measured, outcomes.drive_readings[0]
        low, high = np.quantile(values, [0.1, 0.9], method="nearest")
        far = (high > low) & (np.maximum(low - values, values - high) > _FAR_OUT * (high - low))
        widths = np.abs(heard - values) / model.measured_quantity.half_widths(heard)
        widths *= not _is_near_chance(heard[~far], values[~far])
        suspects = []
        for index in np.flatnonzero(far | (widths > _HALF_WIDTHS)).tolist():
            given = f"{outcomes.recordings[index].title} is given as {values[index]:g}"
            if far[index]:
                suspects.append((-np.inf, f"{given}, where most are {low:g} to {high:g}"))
            else:
                suspects.append((-widths[index], f"{given} but sounds like {heard[index]:.3g}"))
        warning = f"{self.CHECK}: {some([words for _, words in sorted(suspects)])}."
        return [warning] * bool(suspects)

    def can_hold_out(self, corpus: Corpus) -> bool:
        return len(set(corpus.values)) >= VALIDATING_GROUPS

    def require_calibrating(self, model: Model, corpus: Corpus, measure: Measure) -> None:
        """Fitted to part of the range, the line from estimate to truth would read all as that."""
        require(measure == "probability", "--measure is for classes, not for a value model")
        quantity, values = model.measured_quantity, corpus.values
        quarter = (quantity.high - quantity.low) / 4
        low, high = quantity.low + quarter, quantity.high - quarter
        require(
            values.min() <= low and values.max() >= high,
            f"these recordings have {quoted(quantity.name)} from {values.min():g} to "
            f"{values.max():g}, which cannot calibrate a model of {quantity.low:g} to "
            f"{quantity.high:g}; it takes some of at most {low:.3g} and some of at least "
            f"{high:.3g}. Add such recordings, or those of its training unless it was adapted",
        )


def _explained(values: Floats, entries: Ints, groups: Ints) -> float:
    """The intraclass correlation of the values that share an entry and not a group.

    Half the squared difference of two of them estimates the variance that the entry leaves.
    """
    centred, own = values - values.mean(), numbered(list(zip(entries, groups, strict=True)))
    count, total, squares = (
        np.bincount(entries, powers)[entries] - np.bincount(own, powers)[own]
        for powers in (None, centred, centred**2)
    )
    left = (centred**2 + (squares - 2 * centred * total) / count.clip(min=1)) / 2
    return float(1 - np.where(count > 0, left / centred.var(), 1).mean())


def _is_near_chance(estimates: Floats, values: Floats) -> bool:
    """By the absolute error, against always guessing the median."""
    guess_errors = np.abs(values - np.median(values))[np.isfinite(estimates)]
    return bool(np.nansum(np.abs(estimates - values)) > MOST_OF_CHANCE_ERROR * guess_errors.sum())
