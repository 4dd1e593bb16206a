/* libFuzzer's interface, under names of our style. */
#ifndef NR_TESTS_FUZZ_FUZZ_H
#define NR_TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int fuzz_one_input(const uint8_t *data, size_t size) __asm__("LLVMFuzzerTestOneInput");
size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, unsigned seed) __asm__("LLVMFuzzerCustomMutator");
size_t fuzz_mutate_bytes(uint8_t *data, size_t size, size_t room) __asm__("LLVMFuzzerMutate");

#endif
