"""How often verdicts are given and wrong on unseen simulated tyre sets, as Markdown.

python -m tools.verdict_study
"""

import tempfile
from pathlib import Path

import lvqstream
from lvqstream.simulate import write_fleet
from lvqstream.study.scores.assessment import ClassScores
from lvqstream.text import percent
from tools.markdown import print_table

STRENGTHS = (0.0, 0.5, 1.0, 2.0)
TRAINING = {"seed": 1, "train_sets": 16, "test_sets": 0}
UNSEEN = {"seed": 3, "train_sets": 0, "test_sets": 50}


def share(scores: ClassScores, name: str, *, complement: bool = False) -> str:
    value, ends = getattr(scores, name), scores.intervals.get(name, ())
    if value is None:
        return "–"
    if complement:
        value, ends = 1 - value, [1 - end for end in reversed(ends)]
    return percent(value) + (" ({:.0%}–{:.0%})".format(*ends) if ends else "")


def main() -> None:
    drives, windows = [], []
    for strength in STRENGTHS:
        with tempfile.TemporaryDirectory() as scratch:
            manifest, _ = write_fleet(Path(scratch) / "train", wear_strength=strength, **TRAINING)
            trained = lvqstream.train(manifest, jobs=2)
            predicted = trained.held_out
            for wet in (False, True) if strength == 1 else (False,):
                folder = Path(scratch) / "test"
                _, manifest = write_fleet(folder, wear_strength=strength, wet=wet, **UNSEEN)
                found = lvqstream.evaluate(trained.model, manifest).main
                name = f"{strength:g}" + ", wet road" * wet
                for rows, per in ((drives, "drives"), (windows, "windows")):
                    before, after = getattr(predicted, per), getattr(found, per)
                    rows.append(
                        [
                            name,
                            share(after, "coverage"),
                            f"{after.wrong} of {after.accepted}",
                            share(after, "accuracy_accepted", complement=True),
                            share(before, "accuracy_accepted", complement=True),
                        ]
                    )
                drives[-1].append(percent(predicted.wrong_verdicts_at_most))
                windows[-1] += [f"{found.windows.p_without_reject:.2f}", f"{found.windows.p:.2f}"]
    header = ["Wear strength", "Answered", "Wrong", "Share wrong", "`train` estimated"]
    print_table("Verdicts per drive", [*header, "`train`'s limit"], drives)
    print_table("Decisions per window", [*header, "P without reject", "P"], windows)


if __name__ == "__main__":
    main()
