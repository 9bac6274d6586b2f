"""ARXML, KCD and SYM in place of a DBC."""

import subprocess
import sys

import can
import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.can.signal import SpeedSignal
from tests.sources.speedlog.databases import ARXML, INVALID, KCD, SCALING, SYM

LICENCE = f"<!-- {'All rights reserved. ' * 200}-->\n"
DATABASES = {
    "ARXML": ARXML,
    "KCD": KCD,
    "SYM": SYM,
    "ARXML below a licence": ARXML.replace("<AUTOSAR", LICENCE + "<AUTOSAR"),
    "KCD below a licence": KCD.replace("<Network", LICENCE + "<Network"),
    "SYM below a remark": "// Chassis bus\n" + SYM,
}
NOT_READ = {
    "a rational function": ("a.arxml", ARXML.replace(">LINEAR<", ">RAT_FUNC<")),
    "a method on the I-SIGNAL": (
        "a.arxml",
        ARXML.replace(SCALING, "").replace(INVALID, SCALING + INVALID),
    ),
    "a name for a range": ("a.arxml", ARXML.replace("<UPPER-LIMIT>1<", "<UPPER-LIMIT>3<")),
    "SYM 5": ("a.sym", SYM.replace("6.0", "5.0").replace("Enum=", "enum ").replace("Len", "DLC")),
}


def speeds(signal, *data):
    frames = [can.Message(0, 0x1A0, False, data=bytes.fromhex(each)) for each in data]
    return [*map(signal.decode, frames)]


@pytest.mark.parametrize("kind", DATABASES)
def test_each_kind_gives_the_speed_its_unit_and_its_marks(tmp_path, kind):
    (path := tmp_path / "car").write_text(DATABASES[kind], "utf-8")
    found = speeds(SpeedSignal(path, "VehSpd", "m/s"), "002D0000", "00FFE000", "002D0001")
    np.testing.assert_allclose(found, [20, np.nan, np.nan])
    with pytest.raises(LvqstreamError, match=r'likely ones are "Brake\.VehSpd"$'):
        SpeedSignal(path, None)


@pytest.mark.parametrize("kind", NOT_READ)
def test_what_cantools_cannot_read_is_refused_and_read_once_converted(tmp_path, kind):
    name, text = NOT_READ[kind]
    (path := tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(LvqstreamError, match="convert it to DBC, as canmatrix's canconvert"):
        SpeedSignal(path, "VehSpd")
    canconvert = [sys.executable, "-m", "canmatrix.cli.convert"]  # it comes with asammdf
    subprocess.run([*canconvert, path, tmp_path / "a.dbc"], check=True)
    [dbc] = tmp_path.glob("*.dbc")
    assert speeds(SpeedSignal(dbc, "VehSpd"), "002D0000") == [72]


def test_an_arxml_signal_without_a_scale_is_read_raw_once_its_unit_is_given(tmp_path):
    (path := tmp_path / "a.arxml").write_text(ARXML.replace(">LINEAR<", ">IDENTICAL<"), "utf-8")
    with pytest.raises(LvqstreamError, match="--log-unit if the raw value is the speed"):
        SpeedSignal(path, "VehSpd")
    assert speeds(SpeedSignal(path, "VehSpd", log_unit="km/h"), "00048000") == [72]
