"""`lvqstream simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lvqstream.cli import options
from lvqstream.cli.console import progress, say


def simulate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")],
    seed: options.Seed = 0,
    train_sets: Annotated[int, Option(min=0, metavar="N", help="Tyre sets per class.")] = 8,
    test_sets: Annotated[int, Option(min=0, metavar="N", help="Other tyre sets per class.")] = 4,
    drives: Annotated[int, Option(min=1, metavar="N", help="Drives per tyre set.")] = 2,
    seconds: Annotated[float, Option(metavar="S", help="The length of a drive.")] = 20.0,
    wear_strength: Annotated[
        float, Option(metavar="X", help="Scales the sound of wear. At 0 the classes are alike.")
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
