/* Arm's MPS2 board, as QEMU emulates it. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(board_reset)
SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) } > FLASH
    .model : { *(.model) } > FLASH
    .data : { board_data = .; *(.data*) board_data_end = .; } > RAM AT > FLASH
    .bss : { board_bss = .; *(.bss*) *(COMMON) board_bss_end = .; } > RAM
    board_data_image = LOADADDR(.data);
    board_stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
