"""Files of measuring systems, which are named and not read.

They hold any number of signals, of which only their owner knows the one that is the microphone.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from lvqstream.errors import LvqstreamError

MEASUREMENT_SUFFIXES = frozenset({".mat", ".tdms", ".uff", ".unv"})


class _Format(NamedTuple):
    name: str
    opening: bytes  # a pattern for the file's first bytes
    module: str  # which pip knows by the same name, unless it is SciPy's
    code: str  # sets the samples x, whose longer axis is time, and their rate r from the file f
    result: str


_MATLAB = "takes the samples from y and their rate from Fs (put in your own names)"
_FORMATS = (
    _Format(
        "a MATLAB file of version 7.3",
        rb"MATLAB 7\.3",
        "h5py",
        "m = h5py.File(f); x = m['y'][()].squeeze(); r = m['Fs'][0, 0]",
        _MATLAB,
    ),
    _Format(
        "a MATLAB file",
        # Version 4 has no signature: a type, rows, columns, a flag, and a name with its length.
        rb"MATLAB 5|[\0\x0a\x14\x1e\x28\x32]\0{3}.{8}\0{4}[\x02-\x40]\0{3}[A-Za-z]\w*\0",
        "scipy.io",
        "m = scipy.io.loadmat(f, squeeze_me=True); x = m['y']; r = m['Fs']",
        _MATLAB,
    ),
    _Format(
        "a LabVIEW TDMS file",
        rb"TDSm",
        "nptdms",
        "c = nptdms.TdmsFile.read(f).groups()[0].channels(); "
        "x = numpy.column_stack([s[:] for s in c]); r = 1 / c[0].properties['wf_increment']",
        "makes a channel of each waveform in its first group",
    ),
    _Format(
        "a Universal File (UFF)",
        rb"\s*-1 *\r?\n +\d+b?\s",
        "pyuff",
        "u = pyuff.UFF(f); "
        "c = [u.read_sets(n) for n, t in enumerate(u.get_set_types()) if t == 58]; "
        "c = [s for s in c if s['func_type'] == 1]; "
        "x = numpy.column_stack([s['data'] for s in c]); r = 1 / c[0]['abscissa_inc']",
        "makes a channel of each time record",
    ),
)


def converted_name(path: Path) -> Path:
    return path.with_name(f"{path.stem}-converted.wav")


def refuse_measurements(path: Path, head: bytes) -> None:
    """If the file that starts with `head` is of such a format, raise the way to convert it."""
    for each in _FORMATS:
        if re.match(each.opening, head, re.DOTALL):
            program = (
                f"import sys, numpy, soundfile, {each.module}; f = sys.argv[1]; {each.code}; "
                "x = max(x, x.T, key=len); "
                "soundfile.write(sys.argv[2], x.astype('f'), round(float(r)), 'FLOAT')"
            )
            install = "" if each.module == "scipy.io" else f"pip install {each.module}\n"
            files = shlex.join([str(path), str(converted_name(path))])
            raise LvqstreamError(
                f"{path}: is {each.name}, which is not read. To convert it, run this, which "
                f'{each.result}:\n{install}python -c "{program}" {files}'
            )
