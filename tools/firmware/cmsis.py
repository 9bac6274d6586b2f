"""CMSIS-DSP's front end, built from the `cmsisdsp` source distribution and counted as ours is."""

import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np

from firmware_export.verify.emulator import Chip
from firmware_export.verify.footprint import Footprint
from firmware_export.verify.toolchain import Target, build
from lvqstream.model import FrontEnd

VERSION = "1.10.3"
_FILES = """
    CommonTables/arm_common_tables CommonTables/arm_const_structs
    TransformFunctions/arm_bitreversal TransformFunctions/arm_bitreversal2
    TransformFunctions/arm_cfft_{0} TransformFunctions/arm_cfft_init_{0}
    StatisticsFunctions/arm_power_{0}
"""
_ONLY = {
    "f32": """TransformFunctions/arm_cfft_radix8_f32 TransformFunctions/arm_rfft_fast_f32
        TransformFunctions/arm_rfft_fast_init_f32 FastMathFunctions/arm_vlog_f32""",
    "q31": """TransformFunctions/arm_cfft_radix4_q31 TransformFunctions/arm_rfft_q31
        TransformFunctions/arm_rfft_init_q31
        BasicMathFunctions/arm_shift_q31""",
}


def fetch(scratch: Path) -> Path:
    options = ["-q", "--no-deps", "--no-binary", "cmsisdsp", "-d", scratch, f"cmsisdsp=={VERSION}"]
    subprocess.run([sys.executable, "-m", "pip", "download", *options], check=True)
    with tarfile.open(scratch / f"cmsisdsp-{VERSION}.tar.gz") as archive:
        wanted = [each for each in archive if each.isfile() and each.name.endswith((".c", ".h"))]
        archive.extractall(scratch, [each for each in wanted if ".." not in each.name])
    return scratch / f"cmsisdsp-{VERSION}"


def measure(root: Path, front_end: FrontEnd, target: Target, cc: str, *, fixed: bool) -> Footprint:
    kind = "q31" if fixed else "f32"
    hann = np.sin(np.pi * np.arange(1024) / 1024) ** 2
    window = np.rint(hann * (2**31 - 1)).astype(int) if fixed else hann
    defines = {
        "__GNUC_PYTHON__": 1,  # builds without CMSIS-Core
        "ARM_MATH_LOOPUNROLL": 1,
        "FIXED": int(fixed),
        "EDGES": ",".join(map(str, front_end.edges)),
        "WINDOW": ",".join(map(str, window)),
    }
    names = (_FILES.format(kind) + _ONLY[kind]).split()
    arguments = [
        *(f"-D{name}={value}" for name, value in defines.items()),
        *(f"-I{root / folder}" for folder in ("Include", "PrivateInclude")),
        Path(__file__).with_name("cmsis_front_end.c"),
        *(root / "Source" / f"{name}.c" for name in names),
        "-fhosted",  # lets the compiler treat memcpy and logf as built in
        "-lm",
    ]
    build(arguments, root / "baseline.elf", target, cc)
    samples = np.random.default_rng(0).normal(0, 3000, 1024).astype("<i2")
    with closing(Chip(root / "baseline.elf", target)) as chip:
        chip.call(bytes(4), b"")
        chip.start_counting()
        reply = chip.call(b"\1\0\0\0", samples.tobytes())
        ram_bytes, count = chip.static_bytes + chip.stack_bytes, chip.instructions
        cost = Footprint(
            count,
            round(count / front_end.hop_s),
            count,
            chip.flash_bytes,
            ram_bytes,
            chip.stack_bytes,
        )

    # A baseline counts only if it computes the bands.
    levels = np.frombuffer(reply, "<i4") / 2**26 if fixed else np.frombuffer(reply, "<f4")
    power = np.abs(np.fft.rfft(samples * hann)) ** 2
    expected = np.log(np.add.reduceat(power, front_end.edges)[:-1])
    np.testing.assert_allclose(levels - levels.mean(), expected - expected.mean(), atol=0.01)
    return cost
