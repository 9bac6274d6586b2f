from tests.cli.running import run


def test_simulate_writes_drives_that_are_marked_as_simulated(tmp_path):
    sizes = "--train-sets", 1, "--test-sets", 1, "--drives", 1, "--seconds", 1
    run("simulate", tmp_path, *sizes)
    assert len(list(tmp_path.glob("*.wav"))) == 6
    assert "simulated" in (tmp_path / "test.csv").read_text()
