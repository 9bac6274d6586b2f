"""`lvqstream demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from lvqstream.cli import options
from lvqstream.cli.console import announce_compiling, print_table, progress, say
from lvqstream.cli.views.summary import print_lines, print_reliability

if TYPE_CHECKING:
    from lvqstream.sources.manifest import Recording
    from lvqstream.study.evaluation import Evaluation
    from lvqstream.study.scores.outcomes import Outcomes


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write.")] = Path(
        "lvqstream-demo"
    ),
) -> None:
    """Simulate tyres, train, classify unseen ones, and export C. Takes about a minute."""
    from lvqstream.simulate.folder import OwnFolder

    own = OwnFolder(folder, ["tyre.json", "report.html", "drive.png"])
    say("This demo uses simulated sound. Its figures say nothing about real tyres.")
    from firmware_export import export
    from lvqstream.report import drive_picture, evaluation_report
    from lvqstream.simulate import write_fleet
    from lvqstream.study.evaluation import evaluate
    from lvqstream.study.settings import Settings
    from lvqstream.study.training import train

    announce_compiling()
    jobs = options.threads(None)
    with progress() as advance:
        training, test = write_fleet(
            folder / "drives",
            progress=lambda done, total: advance("Simulating drives", done, total),
            train_sets=16,
            test_sets=10,
            seconds=15,
        )
        model = train(training, jobs=jobs, progress=advance).model
        advance("Training static prototypes for comparison", 0, 1)
        static = train(training, Settings(degree=0), jobs=jobs).model
        found = evaluate(model, test, progress=advance)
        compared = {"static": evaluate(static, test), "speed-adaptive": found}

        advance("Writing the report, a picture and C", 0, 1)
        with own.writing("tyre.json") as path:
            model.save(path)
        with own.writing("report.html") as path:
            evaluation_report(model, found, path)
        with own.writing("drive.png") as path:
            drive_picture(model, _most_varied(found.outcomes), path)
        export(model, folder / "firmware", name="tyre")

    print()
    print_lines(*found.conclusion(model), style="bold")
    print_reliability(found.main)
    _print_comparison(compared)
    written = {
        "report.html": "the evaluation, with pictures",
        "drive.png": "one drive: spectrogram, speed, decisions and verdict",
        "tyre.json": "the model",
        "firmware": "the model as C for an ECU",
    }
    print_table(["", ""], [(folder / name, what) for name, what in written.items()], text=2)
    model_file, manifest = (shlex.quote(str(path)) for path in (folder / "tyre.json", test))
    print(f"Try:\n  lvqstream classify {model_file} {manifest} --summary\n")
    print(
        "On your own recordings, list them in a table with the columns file,label,speed,group:\n"
        "  lvqstream train drives.csv -o tyre.json --report report.html\n"
        "  lvqstream classify tyre.json drive.wav --speed drive.speed.csv\n"
        "  lvqstream export tyre.json -o firmware"
    )


def _most_varied(outcomes: "Outcomes") -> "Recording":
    """The drive whose speed changes most, which makes the most informative picture."""
    speeds = outcomes.windows.speed
    spreads = [speeds[outcomes.drive == index].std() for index in range(len(outcomes.recordings))]
    return outcomes.recordings[spreads.index(max(spreads))]


def _print_comparison(compared: dict[str, "Evaluation"]) -> None:
    from lvqstream.text import percent

    rows = []
    for name, found in compared.items():
        scores = found.main.windows
        rows.append(
            (name, "no", "100.0%", percent(scores.accuracy), f"{scores.p_without_reject:.2f}")
        )
        answered, right = percent(scores.coverage), percent(scores.accuracy_accepted)
        rows.append((name, "yes", answered, right, f"{scores.p:.2f}"))
    title = f"1 s windows from {found.main.groups} simulated tyre sets that training never heard"
    print_table(["prototypes", "reject", "answered", "right", "P"], rows, title=title, text=2)
    print_lines("P is the mean gain: +1 if right, −3 if declined, −15 if wrong.", style="dim")
