import shutil
import sys

import pytest

from tests.test_manual import examples, run_script


@pytest.mark.realtime
def test_the_python_examples_run(model_file, worn, tmp_path):
    shutil.copy(model_file, tmp_path / "tyre.json")
    shown = run_script([sys.executable, "-c", examples("docs/live.md", "python")], tmp_path)
    assert "worn accepted" in shown
    assert "Decision(" in shown
