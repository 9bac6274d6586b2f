from tests.cli.running import run


def test_the_demo_never_replaces_a_users_file(tmp_path):
    (tmp_path / "tyre.json").write_text("mine")
    assert "tyre.json" in run("demo", tmp_path, status=1).stderr
    assert (tmp_path / "tyre.json").read_text() == "mine"
