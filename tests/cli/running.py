"""Running the command as a user does."""

import csv
import io
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from lvqstream.cli import main

COMMAND = [sys.executable, "-m", "lvqstream"]


def run(*arguments, status=0, cwd=".", **process_options):
    """Run `lvqstream` and check its exit status.

    It runs in this process, which is quick, unless it is given options that only a process of its
    own can have: those of `subprocess.run`, such as `stdin`, `stdout` and `env`.
    """
    if process_options:
        return run_subprocess(*arguments, status=status, cwd=cwd, **process_options)
    with chdir(cwd):
        done = _call_main([str(each) for each in arguments])
    assert done.returncode == status, done.stderr
    return done


def run_subprocess(*arguments, status=0, **options):
    """Run `lvqstream` in a new process. Check its exit status and that it showed no traceback."""
    options = {"stdout": subprocess.PIPE, "timeout": 600} | options
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def _call_main(arguments):
    status, errors = 0, io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "stdout"  # a real file, since `main` uses its descriptor
        with (
            output.open("w") as file,
            redirect_stdout(file),
            redirect_stderr(errors),
            warnings.catch_warnings(record=True) as caught,
        ):
            for hidden_from_users in (DeprecationWarning, ResourceWarning):
                warnings.simplefilter("ignore", hidden_from_users)
            try:
                main(arguments)
            except SystemExit as stop:
                status = stop.code or 0
        errors.writelines(f"{each.category.__name__}: {each.message}\n" for each in caught)
        text = output.read_text(encoding="utf-8")
    return subprocess.CompletedProcess(arguments, status, text, errors.getvalue())


def table(text):
    return list(csv.DictReader(io.StringIO(text)))
