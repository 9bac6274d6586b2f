"""Formats that are named and not read. Each test runs the command that the message gives."""

import shlex
import subprocess
import sys

import numpy as np
import pytest
import scipy.io

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio import audio_files, open_audio
from tests.sources.wavs import samples

RATE = 51200
PASCALS = np.random.default_rng(0).normal(0, 3, (1001, 2))


def matlab(path, version, y=PASCALS):
    scipy.io.savemat(path, {"y": y, "Fs": float(RATE)}, format=version)


def matlab_hdf5(path):
    import h5py

    with h5py.File(path, "w", userblock_size=512) as file:  # MATLAB stores arrays transposed
        file["y"], file["Fs"] = PASCALS.T, [[float(RATE)]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def tdms(path):
    from nptdms import ChannelObject, TdmsWriter

    with TdmsWriter(path) as file:
        file.write_segment(
            [
                ChannelObject("run", f"mic{n}", column.copy(), {"wf_increment": 1 / RATE})
                for n, column in enumerate(PASCALS.T)
            ]
        )


def uff(path):
    """Dataset 58 as text, below a dataset of units."""
    lines = [
        "    -1",
        "   164",
        f"{1:10}{'SI':>20}{2:10}",
        f"{1:25.17E}" * 3,
        f"{0:25.17E}",
        "    -1",
    ]
    place, axis = f" {'NONE':10}{1:10}{0:4}", f"{0:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}"
    for column in PASCALS.T:
        lines += ["    -1", "    58", *["NONE"] * 5, f"{1:5}{0:10}{0:5}{0:10}{place}{place}"]
        lines += [f"{2:10}{len(column):10}{1:10}{0:13.5E}{1 / RATE:13.5E}{0:13.5E}", *[axis] * 4]
        lines += [
            "".join(f"{x:13.5E}" for x in column[n : n + 6]) for n in range(0, len(column), 6)
        ]
        lines += ["    -1"]
    path.write_text("".join(f"{line:80}\n" for line in lines))


@pytest.mark.parametrize(
    ("name", "write", "called"),
    [
        ("my run.mat", lambda path: matlab(path, "5"), "a MATLAB file,"),
        ("a.mat", lambda path: matlab(path, "4"), "a MATLAB file,"),
        ("a.mat", lambda path: matlab(path, "5", PASCALS.T), "a MATLAB file,"),
        ("a.mat", matlab_hdf5, "MATLAB file of version 7.3"),
        ("a.tdms", tdms, "TDMS"),
        ("a.uff", uff, "UFF"),
    ],
    ids=["MAT 5", "MAT 4", "MAT in rows", "MAT 7.3", "TDMS", "UFF"],
)
def test_the_format_is_named_and_its_conversion_works(tmp_path, name, write, called):
    write(tmp_path / name)
    assert audio_files(tmp_path) == [tmp_path / name]
    with pytest.raises(LvqstreamError, match=called) as refusal:
        open_audio(tmp_path / name)
    _, *arguments = shlex.split(str(refusal.value).splitlines()[-1])
    subprocess.run([sys.executable, *arguments], check=True)
    (converted,) = audio_files(tmp_path)
    audio = open_audio(converted, channel=2)
    assert audio.sample_rate == RATE
    np.testing.assert_allclose(samples(audio), PASCALS[:, 1], rtol=1e-5)
