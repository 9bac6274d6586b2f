import csv

import numpy as np
import pytest
import soundfile
from scipy.signal import welch

from lvqstream.errors import LvqstreamError
from lvqstream.simulate import make_tyres, microphone_colour, simulate_drive, write_life
from lvqstream.simulate.life import plan_life
from tests.cli.running import run


@pytest.mark.parametrize("seed", range(5))
def test_four_wheels_wear_at_their_own_rates_and_the_front_ones_are_replaced(seed):
    life = plan_life(seed, 24)
    assert (np.diff(life.odometer_km) > 0).all()
    changed = np.diff(life.tyre_numbers, axis=0) == 1
    assert changed.sum(axis=0).tolist() == [1, 1, 0, 0]
    steps = np.diff(life.depths_mm, axis=0)
    assert (steps[changed] > 3).all() and (steps[~changed] < 0).all()
    assert len(set((life.depths_mm[0] - life.depths_mm[10]).round(3))) == 4
    assert 1.1 < life.depths_mm.min() < 1.9


def test_a_tyre_stays_the_same_tyre_until_it_is_replaced():
    life = plan_life(0, 10)
    first, second, last = (life.tyres(drive) for drive in (0, 1, 9))
    assert first[0].pressure_bar == second[0].pressure_bar != last[0].pressure_bar
    assert first[1].pressure_bar != first[2].pressure_bar == last[2].pressure_bar


def test_a_life_is_a_recording_of_four_channels_per_drive(tmp_path):
    run("simulate", tmp_path / "cli", "--life", 3, "--seconds", 1, "--seed", 4)
    manifest = write_life(tmp_path / "python", 3, seconds=1, seed=4, threads=1)
    assert manifest.read_text() == (tmp_path / "cli/life.csv").read_text()
    rows = list(csv.DictReader(manifest.read_text().splitlines()))
    assert [row["channel_name"] for row in rows] == ["FL", "FR", "RL", "RR"] * 3
    assert {row["simulated"] for row in rows} == {"yes"}
    assert rows[0]["date"] < rows[4]["date"] < rows[8]["date"]
    samples, rate = soundfile.read(manifest.with_name(rows[0]["file"]))
    assert samples.shape == (rate, 4)
    assert len({column.tobytes() for column in samples.T}) == 4


def test_a_life_takes_no_options_of_a_fleet(tmp_path):
    assert "one car" in run("simulate", tmp_path, "--life", 3, "--drives", 2, status=2).stderr
    with pytest.raises(LvqstreamError, match="2 to 10000"):
        write_life(tmp_path, 10**9)


def test_another_microphone_is_a_filter_of_the_asked_size():
    tyres = make_tyres(5.0, np.random.default_rng(0))
    spectra = [
        welch(
            simulate_drive(tyres, np.random.default_rng(1), seconds=2, colour_db=colour).samples,
            48000,
            nperseg=2048,
        )
        for colour in (None, microphone_colour(3, 4.0))
    ]
    hz, gain_db = spectra[0][0], 10 * np.log10(spectra[1][1] / spectra[0][1])
    assert np.interp(np.geomspace(100, 4000, 50), hz, gain_db).std() == pytest.approx(4, abs=0.3)
