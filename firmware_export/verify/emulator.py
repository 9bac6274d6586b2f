"""The probe on an emulated Cortex-M, with its instructions, flash and RAM counted."""

from pathlib import Path
from typing import Any

import unicorn
from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm

from firmware_export.verify.toolchain import SLOT, SLOT_BYTES, Target
from lvqstream.errors import LvqstreamError

_FLASH, _RAM, _MAILBOX, _REGION = 0x0800_0000, 0x2000_0000, 0x3000_0000, 1 << 24
_PAYLOAD, _REPLY = _MAILBOX + 0x1000, _MAILBOX + _REGION // 2
_RETURN = _FLASH + _REGION - 0x1000
_STACK_TOP, _STACK_SIZE, _PAINT = _RAM + _REGION, 1 << 16, b"\xa5"
_CORES = {
    "cortex-m4f": arm.UC_CPU_ARM_CORTEX_M4,
    "cortex-m3": arm.UC_CPU_ARM_CORTEX_M3,
    "cortex-m0plus": arm.UC_CPU_ARM_CORTEX_M0,
}


class Chip:
    """A program whose entry point is `probe`, loaded and ready to be called."""

    order = "<"

    def __init__(self, program: Path, target: Target) -> None:
        self._core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self._core.ctl_set_cpu_model(_CORES[target])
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
            if elf["e_machine"] != "EM_ARM":
                raise ELFError
            self._entry = elf["e_entry"] | 1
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
            while at < size:  # a halfword from 0xE800 up begins a 32-bit instruction
                at, count = at + (4 if code[at + 1] >= 0xE8 else 2), count + 1
            self._lengths[address, size] = count
        self.instructions += self._lengths[address, size]

    def call(self, command: bytes, payload: bytes) -> bytes:
        core = self._core
        core.mem_write(_MAILBOX, command)
        core.mem_write(_PAYLOAD, payload)
        core.reg_write(arm.UC_ARM_REG_R0, _MAILBOX)
        core.reg_write(arm.UC_ARM_REG_R1, _PAYLOAD)
        core.reg_write(arm.UC_ARM_REG_R2, _REPLY)
        core.reg_write(arm.UC_ARM_REG_SP, _STACK_TOP)
        core.reg_write(arm.UC_ARM_REG_LR, _RETURN | 1)
        try:
            core.emu_start(self._entry, _RETURN)
            return bytes(core.mem_read(_REPLY, 8 * core.reg_read(arm.UC_ARM_REG_R0)))
        except unicorn.UcError as error:
            raise LvqstreamError(
                f"the exported code crashed ({error}); export it again, and check that --cc "
                "fits --target"
            ) from error

    @property
    def stack_bytes(self) -> int:
        """The deepest that the stack has been written."""
        stack = self._core.mem_read(_STACK_TOP - _STACK_SIZE, _STACK_SIZE)
        return -(-len(stack.lstrip(_PAINT)) // 8) * 8

    def close(self) -> None:
        del self._core
