/* ptx/instructions.h and Hopper's additions on the host, so that the kernels are tested without a GPU. */
#ifndef NR_TESTS_EMULATOR_INSTRUCTIONS_H
#define NR_TESTS_EMULATOR_INSTRUCTIONS_H

#include <math.h>

#include "base/arithmetic.h"
#include "ptx/registers.h"
#include "tests/emulator/threads.h"

#define INLINE static inline
#define UNROLL
#define ROLLED
#define KERNEL(name, arguments) void name arguments
#define LAUNCH_BOUNDS(threads, blocks) ((void)0)
#define LOWER_REGISTERS(count) ((void)0)
#define RAISE_REGISTERS(count) ((void)0)
#define SHARED(Type, name) __typeof__(Type) *const name = (void *)this_thread()->block->shared

void probe_arithmetic(Probe probe);
void native_noise(NativeNoise noise);
void narrow_pre(Phase phase);
void narrow_plain(Phase phase);
void narrow_merge(Phase phase);
void narrow_post(Phase phase);
void experts_64(Chain chain);
void experts_128(Chain chain);
void experts_256(Chain chain);
void sliced_blocks(Chain chain);
void vit_blocks(Chain chain);

#define thread_index() (this_thread()->index)
#define block_index() (this_thread()->block->index)
#define block_count() (this_thread()->block->launch->blocks)
#define sync_block() meet(0, NULL, NULL)
#define sync_warp() meet(WARP, NULL, NULL)
#define sync_warpgroup(group) meet(WARPGROUP, NULL, NULL)
#define never() false
#define hidden_zero() 0U
void abort_launch(void);

/* Between lanes */

uint32_t shuffle(uint32_t value, uint32_t from);
#define shuffle_xor(value, bits) shuffle(value, (thread_index() % WARP) ^ (bits))
#define shuffle_in_quad(value, from) shuffle(value, (thread_index() & 28) | (from))
uint32_t any_lane(uint32_t condition);
uint32_t transpose_matrix(uint32_t elements);
void store_matrices(uint32_t row, Quad q);
void store_matrices_transposed(uint32_t row, Quad q);

/* Matrix products. A wgmma runs as late as it may, and a copy as early, which is the worst for the ring. */

void wgmma(Pair *sums, int columns, Quad a, uint64_t descriptor, bool fresh);
void wgmma_commit(void);
void wgmma_wait(int batches_left);
void mma_halves(Pair sums[2], Quad a, Pair b0, Pair b1);
Quad mma_bfloats(uint32_t a0, uint32_t a1, uint32_t b, uint32_t seed);
#define wgmma_fence() ((void)0)
#define fence_shared_for_async() ((void)0)
#define fence_global_for_async() ((void)0)

/* Within a lane */

Pair pair_add(Pair a, Pair b);
Pair pair_mul(Pair a, Pair b);
Pair pair_fma(Pair a, Pair b, Pair c);
Pair pair_fma_relu(Pair a, Pair b, Pair c);
Pair pair_fma_saturated(Pair a, Pair b, Pair c);
Pair pair_min(Pair a, Pair b);
Pair pair_max(Pair a, Pair b);
Pair pair_max_or_nan(Pair a, Pair b);
Pair pair_clamp_magnitude(Pair a, Pair b);
Pair pair_differs(Pair a, Pair b);
uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t selector);
uint32_t pair_to_low_codes(Pair a);
Pair low_codes_to_pair(uint32_t codes);
#define join_words(low, high) ((uint64_t)(high) << 32 | (low))
#define pair_abs(a) ((a) & 0x7fff7fff)
#define pair_swap(a) permute_bytes(a, 0, 0x1032)
#define pair_of_low(a) permute_bytes(a, 0, 0x1010)
#define pair_of_high(a) permute_bytes(a, 0, 0x3232)
#define spent_pairs_to_codes pairs_to_codes
#define pairs_to_codes(a, b) (pair_to_low_codes(a) | pair_to_low_codes(b) << 16)
#define high_codes_to_pair(codes) low_codes_to_pair((codes) >> 16)
#define low_to_float(a) half_to_float((Half)(a))
#define floats_to_pair(low, high) (half_from_double(low) | (Pair)half_from_double(high) << 16)
#define approximate_rcp(x) (1 / (x))
#define approximate_rsqrt(x) (1 / sqrtf(x))
#define approximate_sqrt sqrtf
#define approximate_log2 log2f
#define approximate_sin sinf
#define approximate_cos cosf

/* Memory. Global addresses are the host's, and every access is checked for alignment. */

void *global_bytes(Address address, size_t alignment);
void *shared_bytes(uint32_t address, size_t size);
uint32_t shared_address(const void *pointer);
void bulk_copy(uint32_t to, Address from, uint32_t bytes, uint32_t barrier);
void barrier_init(uint32_t barrier, uint32_t arrivals);
void barrier_arrive(uint32_t barrier, bool is_wanted);
bool barrier_has_passed(uint32_t barrier, uint32_t parity);
#define GLOBAL(Type, address) (*(__typeof__(Type) *)global_bytes(address, sizeof(Type)))
#define IN_SHARED(Type, address) (*(__typeof__(Type) *)shared_bytes(address, sizeof(Type)))
#define with_offset(of_warp, of_lane) ((of_warp) + (of_lane))
#define load_quad(from) GLOBAL(Quad, from)
#define load_fresh_quad(from) GLOBAL(Quad, from)
#define load_word(from) GLOBAL(uint32_t, from)
#define load_acquire(from) GLOBAL(uint32_t, from)
#define store_quad(to, ...) (GLOBAL(Quad, to) = (__VA_ARGS__))
#define store_word(to, word) (GLOBAL(uint32_t, to) = (word))
#define fetch_and_increment(counter) (GLOBAL(uint32_t, counter)++)
#define increment_release(counter) (GLOBAL(uint32_t, counter)++)
#define load_shared_quad(from) IN_SHARED(Quad, from)
#define store_shared_quad(to, ...) (IN_SHARED(Quad, to) = (__VA_ARGS__))
#define bulk_prefetch(from, bytes) ((void)global_bytes((from) + (bytes), 16))

#endif
