/* Puts each edition's file into the program. */
    .macro embed name, file
    .global \name, \name\()_size
    .balign 4
\name\()_size:
    .long 1f - \name
\name:
    .incbin "\file"
1:
    .endm

    .section .rodata
    embed first_weights, FIRST_WEIGHTS
    embed newest_weights, NEWEST_WEIGHTS
    .section .note.GNU-stack, "", %progbits
