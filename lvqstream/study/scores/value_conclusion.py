"""The sentences that sum up a value model's errors, intervals, baselines and limits."""

import math

from lvqstream.model import Quantity
from lvqstream.model.quantity import COVERAGE
from lvqstream.study.scores.limits import LimitScores
from lvqstream.study.scores.values import ValueAssessment
from lvqstream.text import counted, format_for_steps

PASSED = "Passed means named as above the limit, or given an interval wholly above it."
_MOST_OF_RANGE = 0.5
_LEAST_COVERAGE = 0.8  # where there are too few groups to say what chance allows
_MOST_LIMITS = 4


def digits(number: float, quantity: Quantity | ValueAssessment, sign: str = "") -> str:
    """To at most a hundredth of the trained range. `sign` may be "+"."""
    return format(number, sign + format_for_steps(quantity.high - quantity.low, 100))


def amount(number: float, quantity: Quantity | ValueAssessment, sign: str = "") -> str:
    return f"{digits(number, quantity, sign)} {quantity.unit}".rstrip()


def trained_range(values: ValueAssessment) -> str:
    return f"{values.low:g} to {values.high:g} {values.unit}".rstrip()


def value_lines(values: ValueAssessment, drive_kind: str) -> list[str]:
    """The error, then the intervals, then the baselines."""
    drives = values.drives
    gave = f"The model gave a value for {drives.with_value:,} of "
    gave += counted(drives.count, drive_kind)
    if drives.mean_error is None:
        return [f"{gave}."]
    assert drives.range_spanned is not None and drives.interval_width is not None
    assert drives.interval_coverage is not None and drives.bias is not None
    lines = [f"{gave}, with a mean error of {amount(drives.mean_error, values)}."]
    if drives.range_spanned > _MOST_OF_RANGE:
        lines.append(
            f"The sound tells little about {values.name}: an interval spans "
            f"{drives.range_spanned:.0%} of the trained range, {trained_range(values)}."
        )
    lines.append(
        f"Its {COVERAGE:.0%} intervals were {amount(drives.interval_width, values)} wide on "
        f"average, and held the measured value on {drives.interval_coverage:.0%} of those drives."
    )
    if ends := drives.intervals.get("interval_coverage"):
        too_narrow = ends[1] < COVERAGE
    else:
        too_narrow = drives.interval_coverage < _LEAST_COVERAGE
    if too_narrow:
        lines[-1] += " That is too few: do not rely on them for recordings like these."
    low, high = drives.intervals.get("bias", (drives.bias, drives.bias))
    if low * high > 0 and abs(drives.bias) > drives.mean_error / 2:
        way = "high" if drives.bias > 0 else "low"
        lines.append(f"It read {amount(abs(drives.bias), values)} too {way} on average.")
    return lines + _baseline_lines(values)


def _baseline_lines(values: ValueAssessment) -> list[str]:
    errors, winners, close = [], [], []
    for name, scores in values.baselines.items():
        if scores.mean_error is None or (lead := scores.model_lead) is None:
            continue
        errors.append(f"{amount(scores.mean_error, values)} for {name}")
        low, high = scores.intervals.get("model_lead", (lead, lead))
        if lead < 0:
            chance = ", though that may be chance" if high > 0 else ""
            winners.append(f" {name.capitalize()} did better than the model{chance}.")
        elif low <= 0:
            close.append(name)
    line = f"On the same drives, the mean error was {' and '.join(errors)}.{''.join(winners)}"
    if close:
        line += f" The model's lead over {' and '.join(close)} may be chance."
    return [line] if errors else []


def limit_lines(values: ValueAssessment, *, validated: bool) -> list[str]:
    """How often a drive below each limit was passed, and the opposite mistake.

    Only `validated` scores promise anything of new groups.
    """
    if not values.limits or not values.drives.with_value:
        return []
    lines = [_limit_line(each, values.unit, validated) for each in values.limits[:_MOST_LIMITS]]
    return [*lines, PASSED] if any(each.drives_below.count for each in values.limits) else lines


def _limit_line(scores: LimitScores, unit: str, validated: bool) -> str:
    limit = f"{scores.limit:.12g} {unit}".rstrip()
    below, above = scores.drives_below, scores.drives_above
    if below.crossed_at_most is None:
        line = f"No drive was measured below {limit}, so nothing shows whether one would be passed."
    else:
        most = math.ceil(100 * below.crossed_at_most)
        at_most = f", so expect it to pass at most {most}% of such drives (95% confidence)"
        line = f"It wrongly passed {below.crossed:,} of {counted(below.count, 'drive')}"
        line += f" below {limit}"
        line += f"{at_most if validated else ''}."
    if above.count:
        line += f" Of {above.count:,} at or above it, it wrongly put {above.crossed:,} below."
    return line
