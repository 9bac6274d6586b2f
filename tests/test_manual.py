"""The manual's examples run, and its commands and links are real."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from threadpoolctl import threadpool_limits

from lvqstream.cli.app import app
from tests import needs
from tests.cli.running import run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WALK = "docs/walkthrough.md"
OPTIONS = {
    name: {option for parameter in command.params for option in parameter.opts if option[0] == "-"}
    for name, command in typer.main.get_command(app).commands.items()
}


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    return "\n".join(blocks)


def run_script(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", ["python.md", "estimators.md", "simulator.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with threadpool_limits(1):  # more threads only slow down matrices as small as these
        exec(compile(examples(f"docs/{page}", "python"), page, "exec"), {"__name__": "__main__"})


def test_the_walk_from_recording_to_export_runs(tmp_path):
    """On a smaller fleet, with the `lvqstream` lines in this process and the others in a shell."""
    smaller = "--train-sets 9 --test-sets 3 --seconds 5"
    script = examples(WALK, "sh").replace("--train-sets 48", smaller)
    script = script.replace("--life 24", "--life 6 --seconds 8")
    for step in re.split(r"^(lvqstream .*)$", script, flags=re.MULTILINE):
        if not step.startswith("lvqstream "):
            run_script([needs.program("bash"), "-ec", step], tmp_path)
        elif not step.startswith("lvqstream verify"):
            run(*shlex.split(step)[1:], cwd=tmp_path)
    made = {path.name for path in tmp_path.rglob("*")}
    assert made >= {"evaluation.html", "drive.png", "verdicts.csv", "tyre_model.h", "fleet.html"}


@pytest.mark.emulator
def test_the_whole_walk_runs_in_a_shell(tmp_path):
    assert "Agreement" in run_script([needs.program("bash"), "-ec", examples(WALK, "sh")], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_use_only_options_that_exist_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for name, rest in re.findall(
        r"(?:^ *|`|&& )lvqstream ([a-z]+)([^\n`|&#]*)", text, re.MULTILINE
    ):
        if name in OPTIONS or "--" in rest:
            assert set(re.findall(r" (--?[a-z][a-z-]*)", rest)) <= OPTIONS[name] | {"--help"}, rest
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert set().union(*OPTIONS.values()) <= set(re.findall(r"--?[a-z][a-z-]*", manual))
