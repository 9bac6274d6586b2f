"""`lvqstream simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lvqstream.cli import options
from lvqstream.cli.console import progress, say
from lvqstream.errors import LvqstreamError
from lvqstream.text import quoted


def simulate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")],
    seed: options.Seed = 0,
    depths: Annotated[
        str | None,
        Option(metavar="LOW,HIGH", help="Tread depths over this range in mm, in place of classes."),
    ] = None,
    train_sets: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="Tyre sets per class, or in all with --depths.",
            show_default="8, or 24",
        ),
    ] = None,
    test_sets: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Other tyre sets, counted alike.", show_default="4, or 12"),
    ] = None,
    drives: Annotated[int, Option(min=1, metavar="N", help="Drives per tyre set.")] = 2,
    seconds: Annotated[float, Option(metavar="S", help="The length of a drive.")] = 20.0,
    wear_strength: Annotated[
        float, Option(metavar="X", help="Scales the sound of wear. At 0 it cannot be heard.")
    ] = 1.0,
    wet: Annotated[bool, Option("--wet", help="Drive on wet roads.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Write simulated wheel-arch recordings with speed logs, train.csv and test.csv."""
    from lvqstream.simulate import write_fleet

    with progress() as advance:
        training, test = write_fleet(
            folder,
            seed=seed,
            depths=None if depths is None else _range(depths),
            train_sets=train_sets,
            test_sets=test_sets,
            drives=drives,
            seconds=seconds,
            wear_strength=wear_strength,
            wet=wet,
            progress=lambda done, total: advance("Simulating drives", done, total),
            threads=jobs,
        )
    say(f"Wrote simulated drives, listed in {training} and {test}")


def _range(text: str) -> tuple[float, float]:
    try:
        low, high = (float(part.strip().removesuffix("mm")) for part in text.split(","))
    except ValueError:
        raise LvqstreamError(
            f"--depths {quoted(text)} is not LOW,HIGH; give two depths in mm, such as 1,8.5"
        ) from None
    return low, high
