"""What a test may need from outside the checkout."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def missing(reason):
    """Skip on a developer's machine; fail in CI, which installs everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    """The path of a system program."""
    return shutil.which(name) or missing(f"{name} is not installed")


def shared(relative):
    """A path among the public recordings and sample files kept beside the checkout."""
    if not (SHARED / relative).exists():
        pytest.skip(f"../shared/{relative} is absent")
    return SHARED / relative
