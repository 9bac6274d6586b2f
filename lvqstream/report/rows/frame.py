"""Results as pandas DataFrames, with the columns of the matching CSV."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lvqstream.errors import LvqstreamError, require
from lvqstream.report.rows import columns
from lvqstream.report.rows.tracks import FLAG, POSITION, TEXT, track_table
from lvqstream.sources.manifest import Recording
from lvqstream.sources.tables.quantities import split_quantity
from lvqstream.sources.values import ValueColumn
from lvqstream.stream import Decision, Decisions, Verdict
from lvqstream.study.batch import Result
from lvqstream.study.history.wheel import Wheel
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.tracking import Fleet
from lvqstream.text import counted, quoted, some

Table = dict[str, np.ndarray]  # text is in arrays of objects, with None or "" for a blank

_TEXTS = {"file", "label", "status", "nearest", "reason", "why", "channel"}
_TYPES = {TEXT: object, FLAG: bool, "d": int}
_DAY_S = 86400
_LONGEST_ERROR = 1000
_ACCEPTED = (
    "to_frame takes decisions, verdicts, one Wheel, or what classify_files, train, evaluate, track "
    "or features gives"
)


def to_frame(results: Any, *, summary: bool = False) -> Any:
    """A pandas DataFrame with the columns of the matching CSV, and NaN for its blanks.

    Decisions, and what `classify_files`, `train`, `evaluate` or `features` gives, have a row per
    window. Verdicts have a row each, and so do recordings with `summary`. A `Fleet` or a `Wheel`
    has a row per drive.

    >>> lvqstream.to_frame(lvqstream.classify_files(model, "drives.csv"), summary=True)
    """
    try:
        import pandas as pd
    except ImportError as error:
        raise LvqstreamError("to_frame needs pandas; run `pip install pandas`") from error
    verdicts = isinstance(results, Mapping) and {*map(type, results.values())} == {Verdict}
    table: dict[str, Any] = _table(results.values() if verdicts else results, summary)
    for name, column in table.items():
        if column.dtype == object:
            table[name] = pd.Series(np.where(column.astype(bool), column, np.nan), dtype=str)
    return pd.DataFrame(table).set_axis([*results]) if verdicts else pd.DataFrame(table)


def _table(given: Any, summary: bool) -> Table:
    _warn_of(getattr(given, "errors", []) if hasattr(given, "notes") else [])
    given = getattr(given, "outcomes", given)
    if isinstance(given, Wheel):
        referenced = any(each.reference or each.refused for each in given.drives)
        given = Fleet([given], (), given.head, False, [], [], referenced)
    if isinstance(given, Fleet):
        return _tracks(given)
    if isinstance(given, Outcomes):
        ends = pairwise(given.drive.searchsorted(range(len(given.recordings) + 1)))
        parts = zip(given.recordings, ends, given.summaries, strict=True)
        given = [Result(row, given.windows[a:b], verdict, []) for row, (a, b), verdict in parts]
    if hasattr(given, "as_table") and not summary:  # `Features`, whose module is slow to import
        return given.as_table()

    one = isinstance(given, Decision | Decisions | Verdict | Mapping) or hasattr(given, "shape")
    items = list(given) if isinstance(given, Iterable) and not one else [given]
    kinds = {type(each) for each in items}
    if kinds == {Result}:
        errors = [each.error for each in items if each.error]
        require(len(errors) < len(items), "\n".join(errors))
        _warn_of(errors)
        return _results([each for each in items if not each.error], summary)
    if kinds == {Verdict}:
        return _answers(items, columns.SUMMARY_COLUMNS)
    require(not summary, "a summary needs what classify_files, train or evaluate gives")
    known = kinds in (set(), {Decision}, {Decisions})
    names = some(sorted(kind.__name__ for kind in kinds))
    require(known, f"{_ACCEPTED}, not {'a list of ' * (len(items) > 1)}{names}")
    return _windows(items) if kinds == {Decisions} else _answers(items, columns.DECISION_COLUMNS)


def _answers(answers: Sequence[Decision | Verdict], names: Sequence[str]) -> Table:
    """An answer does not say its kind of model, so if none shows it, all kinds' columns come."""
    fields = type(answers[0])._fields if answers else Decision._fields
    cells = dict(zip(fields, zip(*answers, strict=True), strict=False))
    filled = {name for name, column in cells.items() if any(x is not None for x in column)}
    added = [name for name in columns.ADDED_COLUMNS if name in filled]
    judged = "probability" in filled or {"accepted", "ambiguous"} & {*cells.get("status", ())}
    if not (added or judged):
        added = [*columns.ADDED_COLUMNS]
    return {
        name: np.array(cells.get(name, ()), object if name in _TEXTS else float)
        for name in (*names, *added, *{"channel"} & filled)
        if name in fields
    }


def _windows(parts: Sequence[Decisions]) -> Table:
    names = [name for name in (*columns.DECISION_COLUMNS, *_added(parts)) if name != "file"]
    table = {name: np.concatenate([getattr(each, name) for each in parts]) for name in names}
    if "novelty" in table:
        table["novelty"] = np.where(table["nearest"].astype(bool), table["novelty"], np.nan)
    return table


def _added(parts: Sequence[Decisions]) -> tuple[str, ...]:
    kinds = {each.kind for each in parts}
    require(len(kinds) == 1, "these come from different kinds of model; make a frame of each")
    return columns.KIND_COLUMNS[kinds.pop()]


def _results(results: Sequence[Result], summary: bool) -> Table:
    recordings, parts = [r.recording for r in results], [r.decisions for r in results]
    files, counts = np.array([each.name for each in recordings], object), [*map(len, parts)]
    if not summary:
        ends = {name: column.repeat(counts) for name, column in _row_ends(recordings).items()}
        return {"file": files.repeat(counts), **_windows(parts), **ends}
    table = {
        name: np.array(
            [getattr(each.verdict, name, None) for each in results],
            object if name in _TEXTS else float,
        )
        for name in (*columns.SUMMARY_COLUMNS, *_added(parts))
    }
    accepted = np.array([each.accepted.sum() for each in parts])
    table |= {"file": files, "windows": np.array(counts), "accepted_windows": accepted}
    return table | _row_ends(recordings)


def _row_ends(recordings: Sequence[Recording]) -> Table:
    """The channel, the segment and the manifest's other columns, where any recording has them."""
    table: Table = {}
    for names in (columns.CHANNEL_COLUMNS, columns.SEGMENT_COLUMNS):
        cells = {name: [getattr(each, name) for each in recordings] for name in names}
        if any(cell is not None for column in cells.values() for cell in column):
            table |= {n: np.array(c, object if "name" in n else float) for n, c in cells.items()}
    carried = [columns.carried_cells(each) for each in recordings]
    for name, heading in columns.carried_columns(recordings).items():
        texts = [each.get(name, "") for each in carried]
        numbers = None if name in ("label", "group") else _numbers(texts, recordings[0].delimiter)
        table[heading] = np.array(texts, object) if numbers is None else numbers
    if any(each.value is not None for each in recordings):
        table.setdefault("manifest_value", np.array([each.value for each in recordings], float))
    return table


def _numbers(cells: list[str], delimiter: str) -> np.ndarray | None:
    """None unless every cell is a plain number or blank."""
    if any(split_quantity(cell)[1] for cell in cells):
        return None
    column = ValueColumn("", cells, delimiter)
    try:
        return np.array([column.read(cell) if cell else np.nan for cell in cells])
    except LvqstreamError:
        return None


def _tracks(fleet: Fleet) -> Table:
    header, rows = track_table(fleet)
    table: Table = {}
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        form = cells[0][1]
        table[name] = np.array([value for value, _ in cells], _TYPES.get(form, float))
        if form == POSITION and fleet.head.axis.is_date:
            table[name] = (table[name] * _DAY_S).round().astype("datetime64[s]")
    return table


def _warn_of(errors: Sequence[str]) -> None:
    if errors:
        shown = some([quoted(each, _LONGEST_ERROR) for each in errors], 3)
        warnings.warn(f"no rows for {counted(len(errors), 'recording')}: {shown}", stacklevel=4)
