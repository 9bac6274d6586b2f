import os
import tempfile

import pytest
from hypothesis import settings

# A cached kernel goes stale when a kernel that it calls changes, so each run compiles afresh.
_kernel_cache = tempfile.TemporaryDirectory(prefix="lvqstream-kernels-")
os.environ.setdefault("NUMBA_CACHE_DIR", _kernel_cache.name)
if worker := os.environ.get("PYTEST_XDIST_WORKER"):  # Numba does not lock its cache
    os.environ["NUMBA_CACHE_DIR"] += f"/{worker}"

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
