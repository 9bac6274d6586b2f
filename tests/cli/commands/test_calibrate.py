import lvqstream
from tests.cli.running import run


def test_calibrate_takes_a_table_of_costs_and_inspect_shows_it(whines, tmp_path):
    costs = tmp_path / "costs.csv"
    costs.write_text("true,new,half-worn,worn\nnew,0,5,5\nhalf-worn,8,0,5\nworn,99,20,0\n")
    given = whines / "model.json", whines / "test.csv"
    run("calibrate", *given, "-o", tmp_path / "m.json", "--costs", costs, "--reject-cost", "2")
    model = lvqstream.load(tmp_path / "m.json")
    assert (model.costs.reject, model.costs.errors[2].tolist()) == (2, [99, 20, 0])
    shown = " ".join(run("inspect", tmp_path / "m.json").stdout.split())
    assert "worn 99 20 0" in shown
    assert "Answers at 38 to 102 km/h" in shown
