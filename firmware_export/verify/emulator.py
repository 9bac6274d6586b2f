"""The probe on an emulated Cortex-M or RISC-V, with its instructions, flash and RAM counted."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import unicorn
from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv

from firmware_export.verify.toolchain import SLOT, SLOT_BYTES, Target
from lvqstream.errors import LvqstreamError

_FLASH, _RAM, _MAILBOX, _REGION = 0x0800_0000, 0x2000_0000, 0x3000_0000, 1 << 24
_PAYLOAD, _REPLY = _MAILBOX + 0x1000, _MAILBOX + _REGION // 2
_RETURN = _FLASH + _REGION - 0x1000
_STACK_TOP, _STACK_SIZE, _PAINT = _RAM + _REGION, 1 << 16, b"\xa5"


class _InstructionSet(NamedTuple):
    machine: str  # as an ELF file names it
    emulated_as: tuple[int, int]
    registers: tuple[int, ...]  # of three arguments, the stack and the return address
    code_bit: int  # which an address of code has set
    is_long: Callable[[int], bool]  # whether this halfword begins a 32-bit instruction


_THUMB = _InstructionSet(
    "EM_ARM",
    (unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB),
    tuple(getattr(arm, f"UC_ARM_REG_{name}") for name in ("R0", "R1", "R2", "SP", "LR")),
    1,
    lambda halfword: halfword >= 0xE800,
)
_RV32 = _InstructionSet(
    "EM_RISCV",
    (unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32),
    tuple(getattr(riscv, f"UC_RISCV_REG_{name}") for name in ("A0", "A1", "A2", "SP", "RA")),
    0,
    lambda halfword: halfword & 3 == 3,
)
_CORES = {
    "cortex-m4f": (_THUMB, arm.UC_CPU_ARM_CORTEX_M4),
    "cortex-m3": (_THUMB, arm.UC_CPU_ARM_CORTEX_M3),
    "cortex-m0plus": (_THUMB, arm.UC_CPU_ARM_CORTEX_M0),
    "rv32imc": (_RV32, riscv.UC_CPU_RISCV32_SIFIVE_E31),  # which has no FPU either
}


class Chip:
    """A program whose entry point is `probe`, loaded and ready to be called."""

    order = "<"

    def __init__(self, program: Path, target: Target) -> None:
        self._set, cpu = _CORES[target]
        self._core = unicorn.Uc(*self._set.emulated_as)
        self._core.ctl_set_cpu_model(cpu)
        self._core.mem_map(_FLASH, _REGION, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        for start in (_RAM, _MAILBOX):
            self._core.mem_map(start, _REGION, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self._core.mem_write(_STACK_TOP - _STACK_SIZE, _PAINT * _STACK_SIZE)
        self.flash_bytes = self.static_bytes = self.instructions = 0
        try:
            self._load(program)
        except (ELFError, unicorn.UcError) as error:
            raise LvqstreamError(
                f"the compiler made no program for {target}; check --cc"
            ) from error
        self._lengths: dict[tuple[int, int], int] = {}

    def start_counting(self) -> None:
        """Count `instructions` from now on, which is many times slower than just running."""
        # By blocks, since the hook for single instructions misses some in IT blocks.
        self._core.hook_add(unicorn.UC_HOOK_BLOCK, self._count)
        # Code that is already translated would not call the hook.
        self._core.ctl_flush_tb()  # type: ignore[attr-defined]

    def store(self, content: bytes) -> None:
        """Put a .bin file in flash, outside the program."""
        self._core.mem_write(SLOT, content[:SLOT_BYTES])

    def _load(self, program: Path) -> None:
        with program.open("rb") as file:
            elf = ELFFile(file)
            if elf["e_machine"] != self._set.machine:
                raise ELFError
            self._entry = elf["e_entry"] | self._set.code_bit
            for section in elf.iter_sections():
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                    if section["sh_type"] != "SHT_NOBITS":
                        self._core.mem_write(section["sh_addr"], section.data())
                        self.flash_bytes += section["sh_size"]
                    if section["sh_addr"] >= _RAM:
                        self.static_bytes += section["sh_size"]

    def _count(self, core: Any, address: int, size: int, _: object) -> None:
        if (address, size) not in self._lengths:
            code, at, count = core.mem_read(address, size), 0, 0
            while at < size:
                at += 4 if self._set.is_long(int.from_bytes(code[at : at + 2], "little")) else 2
                count += 1
            self._lengths[address, size] = count
        self.instructions += self._lengths[address, size]

    def call(self, command: bytes, payload: bytes) -> bytes:
        core, registers = self._core, self._set.registers
        core.mem_write(_MAILBOX, command)
        core.mem_write(_PAYLOAD, payload)
        values = _MAILBOX, _PAYLOAD, _REPLY, _STACK_TOP, _RETURN | self._set.code_bit
        for register, value in zip(registers, values, strict=True):
            core.reg_write(register, value)
        try:
            core.emu_start(self._entry, _RETURN)
            return bytes(core.mem_read(_REPLY, 8 * core.reg_read(registers[0])))
        except unicorn.UcError as error:
            raise LvqstreamError(
                f"the exported code crashed ({error}); export into a new folder, and check that "
                "--cc fits --target"
            ) from error

    @property
    def stack_bytes(self) -> int:
        """The deepest that the stack has been written."""
        stack = self._core.mem_read(_STACK_TOP - _STACK_SIZE, _STACK_SIZE)
        return -(-len(stack.lstrip(_PAINT)) // 8) * 8

    def close(self) -> None:
        del self._core
