/* Puts the file WEIGHTS into the program. */
    .section .rodata
    .global builtin_weights, builtin_weights_size
    .balign 4
builtin_weights_size:
    .long 1f - builtin_weights
builtin_weights:
    .incbin WEIGHTS
1:
    .section .note.GNU-stack, "", %progbits
