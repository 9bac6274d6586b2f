"""The exported C beside CMSIS-DSP's front end, and its agreement with Python at every level.

python -m tools.bench_firmware

Needs the verify extra and arm-none-eabi-gcc. It downloads the cmsisdsp source with pip.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from firmware_export import export
from firmware_export.verify.exported import find_export
from firmware_export.verify.footprint import Footprint, measure_footprint
from firmware_export.verify.toolchain import Target
from lvqstream import Model
from tools.firmware import cmsis
from tools.firmware.agreement import HEADER, WIDEST, agreement, simulated, trained
from tools.markdown import print_table

GCC = "arm-none-eabi-gcc"
FUSED = f"{GCC} -ffp-contract=fast"
BUILDS: list[tuple[Target, bool, dict[str, str | None]]] = [
    ("cortex-m4f", False, {"Zig's Clang": None, "GCC": GCC, "GCC, fused multiply-add": FUSED}),
    ("cortex-m3", True, {"Zig's Clang": None, "GCC": GCC}),
]


def _cells(cost: Footprint) -> list[str]:
    return [f"{n:,}" for n in (cost.instructions_per_frame, cost.flash_bytes, cost.ram_bytes)]


def _costs(model: Model, scratch: Path) -> Iterator[list[str]]:
    source = cmsis.fetch(scratch)
    for target, fixed, compilers in BUILDS:
        chip = f"{target}, {'fixed' if fixed else 'float'}"
        export(model, scratch / target, fixed=fixed)
        for compiler, cc in compilers.items():
            program = find_export(scratch / target, model).build("footprint", scratch, target, cc)
            cost = measure_footprint(program, model, target, fixed=fixed)
            yield [chip, "lvqstream, PCM to verdict", compiler, *_cells(cost)]
        for compiler, cc in compilers.items():
            if cc is not None:  # CMSIS-DSP needs a C library, which Zig has none of for bare metal
                cost = cmsis.measure(source, model.front_end, target, cc, fixed=fixed)
                yield [chip, "CMSIS-DSP, front end alone", compiler, *_cells(cost)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sim = simulated(scratch)
        model = trained(scratch / "widest.json", sim / "train.csv", WIDEST)
        header = ["Chip", "Code", "Compiler", "Instructions per frame", "Flash", "RAM"]
        print_table("Cost", header, _costs(model, scratch))
        levels = (
            [f"{peak} dBFS", *agreement(model, sim / "test.csv", peak)]
            for peak in (0, -20, -40, -60)
        )
        print_table("Agreement on simulated drives as 16-bit PCM", ["Peak", *HEADER], levels)


if __name__ == "__main__":
    main()
