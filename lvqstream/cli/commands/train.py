"""`lvqstream train`."""

import re
from typing import Annotated, Literal

from typer import BadParameter

from lvqstream.cli.limits import read_limits
from lvqstream.cli.option_groups import option, panel
from lvqstream.cli.study_options import (
    CHOSEN,
    AnswerOptions,
    DataOptions,
    Details,
    Output,
    ReportOptions,
    Study,
    sound,
)
from lvqstream.cli.views import summary

_model = panel("Prototypes and metric")


def train(
    *,
    output: Output,
    data: DataOptions,
    limits: Annotated[
        str | None, option("A,B,...", "With --value: these divide the range into classes.")
    ] = None,
    baseline: Annotated[
        bool, option("", "Learn normal sound alone, and report changes from it.", "--baseline")
    ] = False,
    page: ReportOptions,
    details: Details = False,
    answers: AnswerOptions,
    scale: Annotated[
        Literal["linear", "mel"] | None,
        sound(None, "The bands' spacing.", shown="linear, or mel for 32 chosen bands"),
    ] = None,
    features: Annotated[
        str | None, sound("NAMES", "One or more of spectrum,spread,envelope.", shown=CHOSEN)
    ] = None,
    variant: Annotated[
        Literal["lvq1", "glvq", "grlvq", "gmlvq"], _model(None, "The member of the LVQ family.")
    ] = "gmlvq",
    basis: Annotated[
        Literal["polynomial", "network"], _model(None, "How prototypes follow speed.")
    ] = "polynomial",
    degree: Annotated[int | None, _model("N", "0 is static.", min=0, max=12, shown=CHOSEN)] = None,
    shrinkage: Annotated[
        float | None, _model("X", "Toward a shared trend.", min=0, max=1, shown=CHOSEN)
    ] = None,
    layers: Annotated[str | None, _model("N,N", "The network's widths.", shown="16,16")] = None,
    prototypes: Annotated[
        int | None, _model("N", "Per class.", min=1, max=64, shown=CHOSEN)
    ] = None,
    rank: Annotated[int | None, _model("N", "The rank of the matrix.", min=1)] = None,
    metric_degree: Annotated[
        int, _model("N", "Above 0, the metric follows speed too.", min=0, max=6)
    ] = 0,
    study: Study,
) -> None:
    """Train a model on labelled, measured or normal recordings, and score it on held-out ones."""
    widths = _widths(layers)
    if limits is not None and data.value is None:
        instead = ", in place of --baseline" * baseline
        raise BadParameter(f"needs --value and a column's name{instead}", param_hint="--limits")
    recordings = study.campaign(data, baseline=baseline)
    numbers = () if limits is None else read_limits(limits, recordings[0].value_unit)
    settings = study.settings(layers=widths, limits=numbers)
    study.check_outputs(recordings, answers.cost_table, model=output, report=page.report)

    from lvqstream.study import training

    with study.working(data.speed_unit) as shared:
        trained = training.train(recordings, settings, **shared)
    summary.save_and_show(study, trained, output, page, details=details)


def _widths(text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    widths = tuple(map(int, text.split(","))) if re.fullmatch(r"\d{1,9}(, *\d{1,9})*", text) else ()
    if not (1 <= len(widths) <= 16 and all(1 <= width <= 256 for width in widths)):
        raise BadParameter("give up to 16 widths of 1 to 256, as 16,16", param_hint="--layers")
    return widths
