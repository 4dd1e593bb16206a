#ifndef NR_CLI_DESCRIPTORS_H
#define NR_CLI_DESCRIPTORS_H

/*
 * Call it first. If standard input, output or error is closed, the next file to be opened takes its number,
 * and messages would land in that file. This fills the gaps with descriptors on which every use still fails.
 */
void reserve_standard_descriptors(void);

#endif
