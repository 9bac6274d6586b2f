"""Commands that should start quickly leave the slow libraries alone."""

import os
import re
from contextlib import closing

import pytest

from tests.cli.running import run_subprocess
from tests.live.rig import SoundServer, pcm

HEAVY = {"sklearn", "matplotlib", "scipy.signal", "pandas"}


def imported_by(*arguments, **options):
    """Python's verbose mode lists every module, those loaded through `importlib` included."""
    done = run_subprocess(*arguments, env=os.environ | {"PYTHONVERBOSE": "1"}, **options)
    return set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))


def test_help_imports_no_numerical_library():
    used = imported_by("--help")
    assert "typer" in used
    assert not used & (HEAVY | {"numba", "numpy", "sounddevice"})


def test_classify_imports_no_heavy_library(whines):
    used = imported_by("classify", whines / "model.json", whines / "s1-c0-g0-55.wav", "--speed", 55)
    assert "numba" in used
    assert not used & (HEAVY | {"sounddevice"})


def test_listen_imports_no_heavy_library_before_it_opens_the_microphone(whines):
    used = imported_by("listen", whines / "model.json", "--speed", 55, "-o", whines, status=1)
    assert "lvqstream.live.loop" in used
    assert not used & HEAVY


@pytest.mark.realtime
def test_listen_imports_no_heavy_library_while_it_decides(whines, monkeypatch, tmp_path):
    with closing(SoundServer()) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        server.play(pcm("worn"))
        options = "--speed", 55, "--seconds", 1, "-o", tmp_path / "out.csv"
        used = imported_by("listen", whines / "model.json", *options)
    assert len((tmp_path / "out.csv").read_text().splitlines()) > 1
    assert "numba" in used
    assert not used & HEAVY
