"""The width of vector that this processor does not use."""

import subprocess
import sys

import numba
import pytest

from lvqstream.kernels.lanes import LANES

SCRIPT = """
import sys, pytest
from lvqstream.kernels import width
width.LANES = int(sys.argv[1])
sys.exit(pytest.main(["-q", "-n0", "-p", "no:cacheprovider", *sys.argv[2:]]))
"""


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_the_kernels_are_right_at_the_other_width(request):
    files = [request.path.with_stem(f"test_{name}") for name in ("spectrum", "decimate", "nearest")]
    other = {8: "16", 16: "8"}[LANES]
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, other, *files], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
