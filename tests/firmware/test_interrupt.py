"""A speed that is reported between any two instructions of a push."""

import pytest
import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm

from firmware_export import export
from firmware_export.verify.toolchain import build
from tests import needs
from tests.factories import hum_model

pytestmark = pytest.mark.emulator

INIT, REPORT, PUSH = range(3)
FLASH, RAM, SIZE = 0x0800_0000, 0x2000_0000, 1 << 20
RETURN = FLASH + SIZE - 4
SOURCE = """#define TYRE_DEFINE_MODEL
#include "tyre_model.h"
static tyre_state wheel;
__attribute__((used)) int32_t probe(int32_t call, int32_t number) {
    if (call == 0) tyre_init(&wheel, 8000u);
    if (call == 1) tyre_report_speed(&wheel, number);
    if (call == 2) tyre_push_lost(&wheel, (size_t)number, NULL);
    return wheel.stream.speed.known ? wheel.stream.speed.value : 0;
}"""


class Core:
    """A Cortex-M0+, which has no IT blocks and so can be stopped at every instruction."""

    def __init__(self, program):
        self.core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.core.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_M0)
        self.core.mem_map(FLASH, SIZE)
        self.core.mem_map(RAM, SIZE)
        with program.open("rb") as file:
            elf = ELFFile(file)
            self.entry = elf["e_entry"] | 1
            for section in elf.iter_sections("SHT_PROGBITS"):
                if section["sh_addr"] >= FLASH:
                    self.core.mem_write(section["sh_addr"], section.data())

    def call(self, call, number=0, *, stack=RAM + SIZE, steps=10**7):
        registers = arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R1, arm.UC_ARM_REG_SP, arm.UC_ARM_REG_LR
        for register, value in zip(registers, (call, number, stack, RETURN | 1), strict=True):
            self.core.reg_write(register, value)
        return self.run(self.entry, steps)

    def run(self, start, steps=10**7):
        self.core.emu_start(start | 1, RETURN, count=steps)
        return self.core.reg_read(arm.UC_ARM_REG_R0)

    def interrupted_push(self, steps, speed):
        """The speed that it ends with, or None if it is over within these steps."""
        self.call(PUSH, 1, steps=steps)
        stopped_at, context = self.core.reg_read(arm.UC_ARM_REG_PC), self.core.context_save()
        if stopped_at == RETURN:
            return None
        self.call(REPORT, speed, stack=RAM + SIZE // 2)
        self.core.context_restore(context)
        return self.run(stopped_at)


@pytest.mark.parametrize("options", ["-O0", "-O2 -flto"])
def test_a_speed_from_an_interrupt_is_never_torn_or_lost(tmp_path, options):
    export(hum_model(), tmp_path, "tyre", fixed=True)
    (tmp_path / "main.c").write_text(SOURCE)
    cc = f"{needs.program('arm-none-eabi-gcc')} {options}"
    build([tmp_path / "main.c"], tmp_path / "ecu", "cortex-m0plus", cc)
    core, old, new, taken = Core(tmp_path / "ecu"), 0x0155_5555, 0x02AA_AAAA, []
    core.call(INIT)
    while None not in taken:
        core.call(REPORT, old)
        taken.append(core.interrupted_push(len(taken) + 1, new))
        assert taken[-1] is None or core.call(PUSH, 1) == new, len(taken)
    assert set(taken) == {new, old, None}
    assert core.call(PUSH, 3 * 8000 - 9) == old
    assert core.call(PUSH, 20) == 0  # it has expired
