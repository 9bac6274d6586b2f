import os
from pathlib import Path

import pytest
from hypothesis import settings

if worker := os.environ.get("PYTEST_XDIST_WORKER"):  # Numba does not lock its cache
    _caches = os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).with_name("__pycache__")
    os.environ["NUMBA_CACHE_DIR"] = f"{_caches}/{worker}"

pytest_plugins = ["tests.live.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Plain `pytest` uses several cores. Chosen files or marks, such as `realtime`, run on one."""
    default_marks = config.option.markexpr.startswith("not (realtime ")
    return None if default_marks and not config.option.file_or_dir else 0


@pytest.fixture(scope="session")
def whines(tmp_path_factory):
    """A folder with train.csv, test.csv, their recordings, and a model.json. Do not change it."""
    from lvqstream.study.settings import Settings
    from lvqstream.study.training import train
    from tests.recordings import SETTINGS, record, write_manifest

    folder = tmp_path_factory.mktemp("whines")
    manifest = write_manifest(folder / "train.csv", record(folder))
    write_manifest(folder / "test.csv", record(folder, groups=3, speeds=(55, 85), seed=1))
    train(manifest, Settings(**SETTINGS)).model.save(folder / "model.json")
    return folder
