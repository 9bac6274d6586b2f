"""A window's decision and a drive's verdict in words, for a line or for a narrow column."""

from typing import TYPE_CHECKING

from rich.text import Text

from lvqstream.cli.console import plain
from lvqstream.cli.views.live.screen import short
from lvqstream.cli.views.rows import measure_name, stretch_name, verdict_text
from lvqstream.report.readings import interval_text, reading_text, value_text
from lvqstream.text import number_format, probability

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.stream import Decision, Verdict


def decision_line(model: "Model", latest: "Decision | None", why: str | None) -> Text:
    if latest is None:
        return Text("none yet")
    measure = f"{measure_name(model)} {probability(latest.reliability)}"
    if (quantity := model.quantity) and latest.value is not None:
        answer = plain(reading_text(quantity, latest))
        rest = f"; {stretch_name(quantity, latest)}, {measure}" if latest.nearest else ""
    elif latest.label is not None:
        answer, rest = short(latest.label), f", {measure}"
    else:  # the listener may be a window ahead, and have accepted that one
        answer, rest = latest.status, f": {plain(why)}" if why else ""
    return Text.assemble((answer, _style(latest)), rest)


def verdict_line(model: "Model", verdict: "Verdict") -> Text:
    shortened = verdict._replace(label=verdict.label and short(verdict.label))
    return Text(verdict_text(model, shortened), _style(verdict, "yellow"))


def decision_cell(model: "Model", latest: "Decision | None") -> Text:
    if latest is None:
        return Text("none yet")
    return Text(_answer(model, latest), _style(latest, "yellow", accepted="green"))


def verdict_cells(model: "Model", verdict: "Verdict") -> list[Text]:
    """The answer, and then its interval and stretch or its probability: as many for any verdict."""
    if quantity := model.quantity:
        low, high, form = verdict.low, verdict.high, number_format(quantity)
        details = [
            "" if low is None or high is None else plain(interval_text(quantity, low, high, form))
        ]
        if model.labels:
            stretch = stretch_name(quantity, verdict)
            details.append(f"{verdict.nearest}?" if stretch.startswith("maybe") else stretch)
    elif verdict.label is None or verdict.probability is None:
        details = [""]
    else:
        details = [f"probability {probability(verdict.probability)}"]
    return [Text(_answer(model, verdict), _style(verdict)), *map(Text, details)]


def _answer(model: "Model", answer: "Decision | Verdict") -> str:
    if model.quantity and answer.value is not None:
        return plain(value_text(model.quantity, answer.value))
    return plain(answer.label or answer.status)


def _style(
    answer: "Decision | Verdict", declined: str = "bold yellow", accepted: str = "bold green"
) -> str:
    return accepted if answer.status == "accepted" else declined
