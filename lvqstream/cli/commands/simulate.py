"""`lvqstream simulate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter

from lvqstream.cli import options
from lvqstream.cli.console import progress, say
from lvqstream.cli.option_groups import option
from lvqstream.errors import LvqstreamError
from lvqstream.text import quoted


def simulate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")],
    seed: options.Seed = 0,
    depths: Annotated[
        str | None, option("LOW,HIGH", "Tread depths over this range in mm, in place of classes.")
    ] = None,
    life: Annotated[
        int | None, option("DRIVES", "One car's four wheels as they wear, in life.csv.", min=2)
    ] = None,
    train_sets: Annotated[
        int | None,
        option("N", "Tyre sets per class, or in all with --depths.", min=0, shown="8, 12 or 24"),
    ] = None,
    test_sets: Annotated[
        int | None, option("N", "Other tyre sets, counted alike.", min=0, shown="4, 6 or 12")
    ] = None,
    makes: Annotated[
        int | None, option("N", "So many other makes of tyre, which the seed decides.", min=1)
    ] = None,
    drives: Annotated[int | None, option("N", "Drives per tyre set.", min=1, shown="2")] = None,
    seconds: Annotated[float, option("S", "The length of a drive.")] = 20.0,
    wear_strength: Annotated[
        float, option("X", "Scales the sound of wear. At 0 it cannot be heard.")
    ] = 1.0,
    wet: Annotated[bool, option("", "Drive on wet roads.", "--wet")] = False,
    stone: Annotated[
        bool,
        option("", "Two classes at mixed depths: clean, and a stone in the tread.", "--stone"),
    ] = False,
    microphone: Annotated[
        float, option("DB", "Hear it as in another car: a filter of this RMS size.")
    ] = 0.0,
    jobs: options.Jobs = None,
) -> None:
    """Write simulated wheel-arch recordings with speed logs and manifests."""
    from lvqstream.simulate import write_fleet, write_life

    if life and (stone or (depths, train_sets, test_sets, drives) != (None,) * 4):
        raise BadParameter(
            "is one car; leave out --stone, --depths, --train-sets, --test-sets and --drives",
            param_hint="--life",
        )
    with progress() as advance:
        common: dict[str, Any] = {
            "seed": seed,
            "makes": makes,
            "seconds": seconds,
            "wear_strength": wear_strength,
            "wet": wet,
            "microphone_db": microphone,
            "progress": lambda done, total: advance("Simulating drives", done, total),
            "threads": jobs,
        }
        if life:
            manifests = [write_life(folder, life, **common)]
        else:
            ends = None if depths is None else _range(depths)
            common |= {"train_sets": train_sets, "test_sets": test_sets, "drives": drives or 2}
            manifests = [*write_fleet(folder, depths=ends, stone=stone, **common)]
    say(f"Wrote simulated drives, listed in {' and '.join(map(str, manifests))}")
    if makes:
        say("How far the makes differ is assumed, not measured.")


def _range(text: str) -> tuple[float, float]:
    try:
        low, high = (float(part.strip().removesuffix("mm")) for part in text.split(","))
    except ValueError:
        raise LvqstreamError(
            f"--depths {quoted(text)} is not LOW,HIGH; give two depths in mm, such as 1,8.5"
        ) from None
    return low, high
