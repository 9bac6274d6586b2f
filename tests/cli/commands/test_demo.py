from pathlib import Path

from lvqstream.cli.commands.demo import _print_next_steps
from tests.cli.running import run


def test_the_demo_never_replaces_a_users_file(tmp_path):
    (tmp_path / "tyre.json").write_text("mine")
    assert "tyre.json" in run("demo", tmp_path, status=1).stderr
    assert (tmp_path / "tyre.json").read_text() == "mine"


def test_the_folders_name_cannot_steer_the_terminal(capsys):
    _print_next_steps(Path("\x1b[2J/tyre.json"), Path("test.csv"))
    assert r"evaluate '\x1b[2J/tyre.json' test.csv" in capsys.readouterr().out
