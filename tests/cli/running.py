"""Running the command as a user does."""

import csv
import io
import subprocess
import sys

COMMAND = [sys.executable, "-m", "lvqstream"]


def run(*arguments, status=0, **options):
    """Run `lvqstream`, and check its exit status and that it showed no traceback."""
    options = {"stdout": subprocess.PIPE, "timeout": 600} | options
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def table(text):
    return list(csv.DictReader(io.StringIO(text)))
