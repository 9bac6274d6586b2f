"""Regenerate the tables of docs/papers.md: `python -m tools.reproduce_papers [--data DIR]`."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from tools.estimators import accuracy, cordella, graeber


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a folder with bearing-rig, motor-microphone and robot-terrain"
    )
    data = parser.parse_args().data
    if data and not data.is_dir():
        parser.error(f"{data} is not a folder")
    with threadpool_limits(1):
        cordella.report()
        graeber.report(seeds=5)
        accuracy.report_standard()
        if data:
            accuracy.report_recordings(data)


if __name__ == "__main__":
    main()
