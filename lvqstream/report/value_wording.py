"""A value model's scores in plain words, for the terminal and the report alike."""

from collections.abc import Sequence

import numpy as np

from lvqstream.model import Model, Quantity
from lvqstream.model.quantity import COVERAGE
from lvqstream.report.readings import interval_text
from lvqstream.report.wording import Table
from lvqstream.study.scores.limits import Side
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.scores.value_conclusion import PASSED, amount, digits
from lvqstream.study.scores.values import BaselineScores, ValueAssessment, ValueScores, ValueSlice
from lvqstream.text import format_for_steps, percent

ERRORS_KEY = (
    "The mean error is absolute. Bias is the value less what was measured. "
    f"Intervals should hold the measured value {COVERAGE:.0%} of the time."
)
BASELINES_KEY = (
    "Both are fitted to the model's training recordings: ridge regression on the same bands and "
    "speed, and the constant is the median. A negative lead means that the baseline wins."
)
LIMITS_KEY = (
    f"{PASSED} Put below is the opposite. A drive or window without a value counts as neither. "
    "'At most' is the share of drives to expect, with 95% confidence."
)
_SLICES_KEY = (
    "Counts are those with a value, out of all. Held is how often the interval held the measured "
    "value. Per window is the windows' mean error."
)
_SCORES = {
    "share_with_value": "Given a value",
    "mean_error": "Mean error",
    "bias": "Bias",
    "interval_coverage": "Interval held it",
    "interval_width": "Interval width",
}
_COLUMNS = {
    "mean_error": "mean error",
    "bias": "bias",
    "interval_coverage": "held",
    "interval_width": "width",
}
_IN_UNIT = ("mean_error", "bias", "interval_width", "model_lead")
_SIGNED = ("bias", "model_lead")


def in_unit(title: str, quantity: Quantity | ValueAssessment) -> str:
    return f"{title} ({quantity.unit})" if quantity.unit else title


def _cell(
    values: ValueAssessment, scores: ValueScores | BaselineScores, name: str, interval: bool = True
) -> str:
    if (figure := getattr(scores, name)) is None:
        return "–"
    ends = scores.intervals.get(name, ()) if interval else ()
    if name in _IN_UNIT:
        text, *shown = (digits(each, values, "+" * (name in _SIGNED)) for each in (figure, *ends))
    else:
        text, *shown = (f"{each:.0%}" for each in (figure, *ends))
    to = " to " if name in _SIGNED else "–"
    return f"{text} ({to.join(shown)})" if shown else text


def score_table(values: ValueAssessment) -> Table:
    rows = [
        [
            in_unit(title, values) if name in _IN_UNIT else title,
            _cell(values, values.drives, name),
            _cell(values, values.windows, name),
        ]
        for name, title in _SCORES.items()
    ]
    return ["", "per drive", "per window"], rows


def baseline_table(values: ValueAssessment) -> Table:
    """Without rows if there is nothing to compare."""
    rows = [
        [name, _cell(values, scores, "mean_error"), _cell(values, scores, "model_lead")]
        for name, scores in values.baselines.items()
        if scores.count
    ]
    if rows:
        rows.insert(0, ["this model", _cell(values, values.drives, "mean_error"), ""])
    return ["", in_unit("mean error", values), in_unit("the model's lead", values)], rows


def limit_table(values: ValueAssessment) -> Table:
    def row(title: str, drives: Side, windows: Side) -> list[str]:
        at_most = drives.crossed_at_most
        return [
            title,
            f"{drives.crossed:,} of {drives.count:,}",
            "–" if at_most is None else f"{np.ceil(100 * at_most):.0f}%",
            f"{drives.named:,}",
            f"{drives.interval:,}",
            f"{windows.crossed:,} of {windows.count:,}",
        ]

    rows = []
    for each in values.limits:
        limit = f"{each.limit:.12g}"
        rows.append(row(f"below {limit}, passed", each.drives_below, each.windows_below))
        rows.append(row(f"{limit} or more, put below", each.drives_above, each.windows_above))
    header = [in_unit("measured", values), "drives", "at most", "by name", "by interval", "windows"]
    return header, rows


def breakdowns(model: Model, values: ValueAssessment) -> dict[str, list[ValueSlice]]:
    """By title. No column of a manifest has the name of the speed or of the value."""
    found = {f"measured {values.name}": values.by_value}
    found[f"speed ({model.speed_unit})"] = values.by_speed
    return {name: slices for name, slices in (found | values.by_column).items() if slices}


def slice_table(
    values: ValueAssessment, title: str, slices: Sequence[ValueSlice], *, brief: bool = False
) -> Table:
    """Per drive with the windows' error beside it, or per window in slices that have no drives.

    A `brief` one fits a terminal, since only the mean error has its interval.
    """
    per_drive, rows = slices[0].drives is not None, []
    for part in slices:
        scores = part.drives or part.windows
        row = [part.value or "(blank)", f"{scores.with_value:,}/{scores.count:,}"]
        row += [_cell(values, scores, name, not brief or name == "mean_error") for name in _COLUMNS]
        rows.append(row + [_cell(values, part.windows, "mean_error", not brief)] * per_drive)
    counted = "drives" if per_drive else "windows"
    return [title, counted, *_COLUMNS.values(), *["per window"] * per_drive], rows


def slices_key(values: ValueAssessment) -> str:
    unit = f" Errors and widths are in {values.unit}." if values.unit else ""
    return _SLICES_KEY + unit


def largest_errors(values: ValueAssessment, outcomes: Outcomes, most: int = 10) -> Table:
    measured, (value, low, high) = outcomes.measured, outcomes.drive_readings
    errors, form = value - measured, format_for_steps(values.high - values.low, 100)
    rows = [
        [
            outcomes.recordings[i].name,
            digits(measured[i], values),
            f"{value[i]:{form}} ({interval_text(values, low[i], high[i], form)})",
            digits(errors[i], values, "+"),
        ]
        for i in np.argsort(-np.abs(errors), kind="stable")[:most]
        if np.isfinite(errors[i])
    ]
    return ["recording", in_unit("measured", values), "value (interval)", "error"], rows


def headline_rows(model: Model) -> list[tuple[str, str]]:
    """The held-out scores that a model file keeps, each in its unit."""

    def shown(name: str, figure: float) -> str:
        if model.quantity and name.endswith(_IN_UNIT):
            return amount(figure, model.quantity, "+" * name.endswith(_SIGNED))
        return percent(figure)

    held_out = model.training.held_out
    return [(name.replace("_", " "), shown(name, figure)) for name, figure in held_out.items()]
