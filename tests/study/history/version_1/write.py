"""Wrote the files here, with the `lvqstream` of commit 519390f. No later one can write them.

python -P tests/study/history/version_1/write.py, with that commit first on PYTHONPATH and this
`tests` package importable.

Each state has a van whose tyres wear as in `GOOD`, a bus whose last drive is bald, and a cab
whose last drive is bald and has lost a digit. The CSV is what that commit made of it.
"""

import shutil
import tempfile
from pathlib import Path

from tests.cli.running import run
from tests.study.history.garage import BALD, GOOD, Garage, class_model, depth_model

for name, trained in (("depth", depth_model), ("classes", class_model)):
    with tempfile.TemporaryDirectory() as scratch:
        garage, here = Garage(Path(scratch), trained(Path(scratch), 11), 12), Path(__file__).parent
        bus = [(10_000, 4), (13_000, None), (16_000, 2), (19_000, BALD)]
        rows = garage.drives(GOOD) + garage.drives(bus, car="bus")
        rows += garage.drives([*GOOD[:4], (8_610, BALD)], car="cab")
        run(*garage.arguments(rows), "--state", garage.state, "-o", here / f"{name}.csv")
        shutil.copy(garage.state, here / f"{name}-state.json")
        garage.model.save(here / f"{name}-model.json")
