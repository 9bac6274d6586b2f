"""Awkward places to be installed in."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import lvqstream
from tests.cli.running import run

FIRST_KERNEL = (
    "from lvqstream.cli.console import announce_compiling; announce_compiling();"
    "from lvqstream.model import Basis; import numpy;"
    "print(Basis([0.0], [2.0], 1)(numpy.array([[2.0]])))"
)


def first_kernel(folder, **variables):
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    done = subprocess.run(
        [sys.executable, "-c", FIRST_KERNEL],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "[[1. 1.]]\n", done.stderr
    return done.stderr


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    source = Path(lvqstream.__file__).parent
    shutil.copytree(source, tmp_path / "lvqstream", ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not bind root, but a file where a folder is needed stops everyone.
    for blocked in ("lvqstream/kernels/__pycache__", "lvqstream/learn/__pycache__", "home"):
        (tmp_path / blocked).touch()
    for _ in range(2):
        assert "Compiling" in first_kernel(tmp_path, HOME=str(tmp_path / "home"))


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert "Compiling" in first_kernel(tmp_path, **cache)
    assert first_kernel(tmp_path, **cache) == ""


def test_every_imported_package_is_declared():
    root = Path(__file__).parents[2]
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    required = project["dependencies"] + extras["can"] + extras["mdf"] + extras["verify"]
    declared = {re.match(r"[\w-]+", each)[0] for each in required}
    imported = set()
    for path in [*root.glob("lvqstream/**/*.py"), *root.glob("firmware_export/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    for module in imported - sys.stdlib_module_names - {"lvqstream", "firmware_export"}:
        names = {name.lower().replace("_", "-") for name in providers.get(module, [module])}
        assert names & declared, module


def test_version_and_shell_completion():
    assert run("--version").stdout == f"lvqstream {lvqstream.__version__}\n"
    asking = {
        "_LVQSTREAM_COMPLETE": "complete_bash",
        "COMP_WORDS": "lvqstream cla",
        "COMP_CWORD": "1",
    }
    assert run(env=os.environ | asking).stdout.split() == ["classify"]
