/* Puts the PTX files HOPPER_PTX and ADA_PTX into the program. Each is modules end to end, ended by NULs. */
    .section .rodata
    .global hopper_modules, ada_modules
hopper_modules:
    .incbin HOPPER_PTX
ada_modules:
    .incbin ADA_PTX
    .section .note.GNU-stack, "", %progbits
