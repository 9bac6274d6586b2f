"""What `train` and `calibrate` share: their options, and saving the result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Context, Option

from lvqstream.cli.console import say
from lvqstream.cli.views.summary import print_trained

if TYPE_CHECKING:
    from lvqstream.sources.speedlog.log import SpeedOptions
    from lvqstream.study.training import Trained


def _option(name: str, **settings: Any) -> Any:
    return Option(name, rich_help_panel="When to answer", **settings)


Output = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
CostTable = Annotated[
    Path | None,
    _option("--costs", metavar="FILE.csv", help="A table of what each confusion costs."),
]
# `train` has a default for each of these, and `calibrate` keeps the model's own value.
WINDOW = _option(
    "--window", min=0, metavar="S", help="Seconds per decision; 0 decides every frame."
)
REJECT_COST = _option(
    "--reject-cost", min=0, metavar="C", help="The cost of declining. A right answer gains 1."
)
ERROR_COST = _option("--error-cost", min=0, metavar="C", help="The cost of a wrong answer.")
MEMORY = _option(
    "--memory", min=0, metavar="S", help="Seconds of driving over which evidence fades."
)
Measure = Literal["probability", "rho1", "rho2", "rho3"]
MEASURE = _option("--measure", help="What a window's reliability is.")
MaxWrong = Annotated[
    float | None,
    _option(
        "--max-wrong",
        metavar="SHARE",
        help="Tolerate this share of wrong answers, such as 0.02, in place of costs.",
    ),
]


def check_costs_or_share(command: Context) -> None:
    """Costs would be ignored beside --max-wrong, so refuse the two together."""
    sources = map(command.get_parameter_source, ("reject_cost", "error_cost", "cost_table"))
    costs_given = any(source and source.name != "DEFAULT" for source in sources)
    if costs_given and command.params["max_wrong"] is not None:
        raise BadParameter(
            "sets the thresholds in place of costs; give one or the other", param_hint="--max-wrong"
        )


def save_and_show(
    trained: "Trained", output: Path, report: Path | None, speed_options: "SpeedOptions"
) -> None:
    trained.model.save(output)
    print_trained(trained)
    if report:
        from lvqstream.report import training_report

        training_report(trained, report, speed_options=speed_options)
    say(f"Wrote {output}" + (f" and {report}" if report else ""))
