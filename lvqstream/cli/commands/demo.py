"""`lvqstream demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from lvqstream.cli import options
from lvqstream.cli.console import announce_compiling, plain, print_table, progress, say
from lvqstream.cli.views.summary import print_judgement
from lvqstream.text import amount

if TYPE_CHECKING:
    from lvqstream import Model, Recording
    from lvqstream.study.scores.outcomes import Outcomes

_DEPTHS_MM, _LIMITS_MM = (1.0, 8.5), (1.6, 3.0)
_DRIVE_S = 15
_EXAMPLES = 8


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write.")] = Path(
        "lvqstream-demo"
    ),
) -> None:
    """Simulate tyres, learn to hear their tread depth, and export C. Takes about a minute."""
    from lvqstream.simulate.folder import OwnFolder

    own = OwnFolder(folder, ["tyre.json", "report.html", "drive.png"])
    say("This demo uses simulated sound. Its figures say nothing about real tyres.")
    from firmware_export import export
    from lvqstream import Settings, evaluate, train
    from lvqstream.report import drive_picture, evaluation_report
    from lvqstream.simulate import write_fleet

    announce_compiling()
    jobs = options.threads(None)
    with progress() as advance:
        training, test = write_fleet(
            folder / "drives",
            progress=lambda done, total: advance("Simulating drives", done, total),
            depths=_DEPTHS_MM,
            train_sets=48,
            test_sets=30,
            seconds=_DRIVE_S,
        )
        settings = Settings(value="depth_mm", limits=_LIMITS_MM)
        model = train(training, settings, jobs=jobs, progress=advance).model
        found = evaluate(model, test, progress=advance)

        advance("Writing the report, a picture and C", 0, 1)
        with own.writing("tyre.json") as path:
            model.save(path)
        with own.writing("report.html") as path:
            evaluation_report(model, found, path)
        with own.writing("drive.png") as path:
            drive_picture(model, _most_telling(found.outcomes), path)
        export(model, folder / "firmware", name="tyre")

    print()
    print_judgement(found.judgement(model))
    _print_examples(model, found.outcomes)
    written = {
        "report.html": "the evaluation, with pictures",
        "drive.png": "one drive: its sound, speed and depth",
        "tyre.json": "the model",
        "firmware": "the model as C for an ECU",
    }
    print_table(["", ""], [(folder / name, what) for name, what in written.items()], text=2)
    _print_next_steps(folder / "tyre.json", test)


def _most_telling(outcomes: "Outcomes") -> "Recording":
    """Of the drives on tyres near the upper limit, the one with a value at the most speeds."""
    import numpy as np

    windows, near = outcomes.windows, abs(outcomes.measured - _LIMITS_MM[-1]) < 1.5
    spreads = [
        np.ptp(speeds) * len(speeds) if len(speeds) else 0
        for index in range(len(near))
        for speeds in [windows.speed[(outcomes.drive == index) & np.isfinite(windows.value)]]
    ]
    return outcomes.recordings[int(np.argmax(near * spreads))]


def _print_examples(model: "Model", outcomes: "Outcomes") -> None:
    """Drives at even steps through the order of depth, whatever the model made of them."""
    import numpy as np

    from lvqstream.cli.views.heads.values import ValueHead

    head, order, rows = ValueHead(model), outcomes.measured.argsort(kind="stable"), []
    for index in order[np.linspace(0, len(order) - 1, _EXAMPLES).round().astype(int)]:
        verdict = outcomes.summaries[index]
        heard = head.reading(verdict) or f"no value: {verdict.reason}"
        depth = amount(head.quantity, outcomes.measured[index])
        rows.append((depth, heard, head.class_name(verdict)))
    title = f"Drives of {_DRIVE_S} s on simulated tyres that training never heard"
    print_table(["true depth", "heard (90% interval)", "label"], rows, title=title, text=3)


def _print_next_steps(model: Path, manifest: Path) -> None:
    files = plain(shlex.join(map(str, (model, manifest))))
    print(
        f"Try:\n  lvqstream classify {files} --summary\n  lvqstream evaluate {files}\n\n"
        "List your own recordings in a table with the columns file,speed,group,depth_mm:\n"
        "  lvqstream train drives.csv --value depth_mm --limits 1.6,3 -o tyre.json\n"
        "  lvqstream classify tyre.json drive.wav --speed drive.speed.csv\n"
        "  lvqstream export tyre.json -o firmware\n"
        "For classes, give a label column and leave out --value and --limits."
    )
