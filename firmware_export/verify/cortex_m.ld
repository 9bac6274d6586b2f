/* No vector table and no start-up code: the emulator loads the sections and calls `probe`. */
ENTRY(probe)
SECTIONS
{
    .text 0x08000000 : { *(.text*) *(.rodata*) }
    .data 0x20000000 : { *(.data*) }
    .bss : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
