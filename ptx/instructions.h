/* One function for each PTX instruction that C cannot spell. They are volatile to keep their order. */
#ifndef NR_PTX_INSTRUCTIONS_H
#define NR_PTX_INSTRUCTIONS_H

#define NULLARY(name, text)              \
    INLINE uint32_t name(void)           \
    {                                    \
        uint32_t result;                 \
        __asm__("" text : "=r"(result)); \
        return result;                   \
    }
#define UNARY(name, text)                                  \
    INLINE uint32_t name(uint32_t a)                       \
    {                                                      \
        uint32_t result;                                   \
        __asm__ volatile("" text : "=r"(result) : "r"(a)); \
        return result;                                     \
    }
#define BINARY(name, text)                                         \
    INLINE uint32_t name(uint32_t a, uint32_t b)                   \
    {                                                              \
        uint32_t result;                                           \
        __asm__ volatile("" text : "=r"(result) : "r"(a), "r"(b)); \
        return result;                                             \
    }
#define TERNARY(name, text)                                                \
    INLINE uint32_t name(uint32_t a, uint32_t b, uint32_t c)               \
    {                                                                      \
        uint32_t result;                                                   \
        __asm__ volatile("" text : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
        return result;                                                     \
    }
#define REAL(name, instruction)                                           \
    INLINE float name(float a)                                            \
    {                                                                     \
        float result;                                                     \
        __asm__ volatile(instruction " %0, %1;" : "=f"(result) : "f"(a)); \
        return result;                                                    \
    }
#define ORDERING(name, text)                    \
    INLINE void name(void)                      \
    {                                           \
        __asm__ volatile("" text ::: "memory"); \
    }

/* Threads */

NULLARY(block_index, "mov.u32 %0, %%ctaid.x;")
NULLARY(block_count, "mov.u32 %0, %%nctaid.x;")
BINARY(shuffle, "shfl.sync.idx.b32 %0, %1, %2, 31, -1;")
BINARY(shuffle_xor, "shfl.sync.bfly.b32 %0, %1, %2, 31, -1;")
BINARY(shuffle_in_quad, "shfl.sync.idx.b32 %0, %1, %2, 0x1c1f, -1;")
UNARY(transpose_matrix, "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;")
UNARY(any_lane, "{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, -1; selp.u32 %0, 1, 0, p;}")
ORDERING(sync_block, "bar.sync 0;")
ORDERING(sync_warp, "bar.warp.sync -1;")
ORDERING(pause_briefly, "nanosleep.u32 20;")
ORDERING(abort_launch, "trap;")

/* False, but no compiler knows that. */
INLINE bool never(void)
{
    uint32_t size;
    __asm__ volatile("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    return size == 1;
}

INLINE void sync_warpgroup(uint32_t group)
{
    __asm__ volatile("bar.sync %0, 128;" ::"r"(group + 1) : "memory");
}

/* Pairs of halves. An explicit .rn keeps ptxas from fusing a multiply with an add. */

BINARY(pair_add, "add.rn.f16x2 %0, %1, %2;")
BINARY(pair_mul, "mul.rn.f16x2 %0, %1, %2;")
TERNARY(pair_fma, "fma.rn.f16x2 %0, %1, %2, %3;")
TERNARY(pair_fma_relu, "fma.rn.relu.f16x2 %0, %1, %2, %3;")
TERNARY(pair_fma_saturated, "fma.rn.sat.f16x2 %0, %1, %2, %3;")
UNARY(pair_abs, "abs.f16x2 %0, %1;")
BINARY(pair_min, "min.f16x2 %0, %1, %2;")
BINARY(pair_max, "max.f16x2 %0, %1, %2;")
BINARY(pair_max_or_nan, "max.NaN.f16x2 %0, %1, %2;")
BINARY(pair_clamp_magnitude, "min.xorsign.abs.f16x2 %0, %1, %2;")
BINARY(pair_differs, "set.ne.u32.f16x2 %0, %1, %2;")
UNARY(pair_swap, "{.reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, l};}")
UNARY(pair_of_low, "{.reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {l, l};}")
UNARY(pair_of_high, "{.reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, h};}")
TERNARY(permute_bytes, "prmt.b32 %0, %1, %2, %3;")

/* Conversions */

BINARY(pairs_to_codes, "{.reg .b16 l, h; cvt.rn.satfinite.e4m3x2.f16x2 l, %1;"
                       " cvt.rn.satfinite.e4m3x2.f16x2 h, %2; mov.b32 %0, {l, h};}")
/*
 * The same, for a product's sums at their last use. ptxas merges the two conversions of sums only if they are
 * taken apart first. It copies those that live on, which costs more than that saves.
 */
BINARY(spent_pairs_to_codes, "{.reg .b16 l, h, a, b, c, d; .reg .b32 x, y;"
                             " mov.b32 {a, b}, %1; mov.b32 {c, d}, %2; mov.b32 x, {a, b}; mov.b32 y, {c, d};"
                             " cvt.rn.satfinite.e4m3x2.f16x2 l, x; cvt.rn.satfinite.e4m3x2.f16x2 h, y;"
                             " mov.b32 %0, {l, h};}")
UNARY(low_codes_to_pair, "{.reg .b16 l, h; mov.b32 {l, h}, %1; cvt.rn.f16x2.e4m3x2 %0, l;}")
UNARY(high_codes_to_pair, "{.reg .b16 l, h; mov.b32 {l, h}, %1; cvt.rn.f16x2.e4m3x2 %0, h;}")

INLINE float low_to_float(Pair a)
{
    float result;
    __asm__ volatile("{.reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, l;}" : "=f"(result) : "r"(a));
    return result;
}

INLINE Pair floats_to_pair(float low, float high)
{
    Pair result;
    __asm__ volatile("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(result) : "f"(low), "f"(high));
    return result;
}

REAL(approximate_rcp, "rcp.approx.ftz.f32")
REAL(approximate_rsqrt, "rsqrt.approx.ftz.f32")
REAL(approximate_sqrt, "sqrt.approx.ftz.f32")
REAL(approximate_log2, "lg2.approx.ftz.f32")
REAL(approximate_sin, "sin.approx.ftz.f32")
REAL(approximate_cos, "cos.approx.ftz.f32")

/* m16n8k16 on halves. */
// NOLINTNEXTLINE(readability-non-const-parameter): it does not see the assembly write `sums`
INLINE void mma_halves(Pair sums[2], Quad a, Pair b0, Pair b1)
{
    __asm__ volatile(
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
        : "+r"(sums[0]), "+r"(sums[1])
        : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "r"(b0), "r"(b1));
}

/* Global memory. A `fresh` load goes to L2, since another block of the launch may have written the bytes. */

/* Hidden from clang, which would add the lane's offset to each tensor before a loop, at two registers each.
 */
INLINE Address with_offset(Address of_warp, uint32_t of_lane)
{
    __asm__("mad.wide.u32 %0, %1, 1, %0;" : "+l"(of_warp) : "r"(of_lane));
    return of_warp;
}

#define LOAD_QUAD(name, instruction)                                                          \
    INLINE Quad name(Address from)                                                            \
    {                                                                                         \
        Quad q;                                                                               \
        __asm__ volatile(instruction ".v4.b32 {%0, %1, %2, %3}, [%4];"                        \
                         : "=r"(q.word[0]), "=r"(q.word[1]), "=r"(q.word[2]), "=r"(q.word[3]) \
                         : "l"(from));                                                        \
        return q;                                                                             \
    }
#define LOAD_WORD(name, instruction)                                             \
    INLINE uint32_t name(Address from)                                           \
    {                                                                            \
        uint32_t word;                                                           \
        __asm__ volatile(instruction ".b32 %0, [%1];" : "=r"(word) : "l"(from)); \
        return word;                                                             \
    }

LOAD_QUAD(load_quad, "ld.global")
LOAD_QUAD(load_fresh_quad, "ld.global.cg")
LOAD_WORD(load_word, "ld.global")
LOAD_WORD(load_acquire, "ld.acquire.gpu.global")

INLINE void store_quad(Address to, Quad q)
{
    __asm__ volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(q.word[0]), "r"(q.word[1]),
                     "r"(q.word[2]), "r"(q.word[3]));
}

INLINE void store_word(Address to, uint32_t word)
{
    __asm__ volatile("st.global.b32 [%0], %1;" ::"l"(to), "r"(word));
}

INLINE uint32_t fetch_and_increment(Address counter)
{
    uint32_t old;
    __asm__ volatile("atom.relaxed.gpu.global.add.u32 %0, [%1], 1;" : "=r"(old) : "l"(counter));
    return old;
}

INLINE void increment_release(Address counter)
{
    __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter));
}

/* Shared memory */

INLINE uint32_t shared_address(const void *pointer)
{
    return (uint32_t)(uintptr_t)(const __attribute__((address_space(3))) void *)pointer;
}

INLINE void store_shared_word(uint32_t to, uint32_t word)
{
    __asm__ volatile("st.shared.b32 [%0], %1;" ::"r"(to), "r"(word) : "memory");
}

INLINE void store_shared_quad(uint32_t to, Quad q)
{
    __asm__ volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(q.word[0]), "r"(q.word[1]),
                     "r"(q.word[2]), "r"(q.word[3])
                     : "memory");
}

INLINE Quad load_shared_quad(uint32_t from)
{
    Quad q;
    __asm__ volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(q.word[0]), "=r"(q.word[1]), "=r"(q.word[2]), "=r"(q.word[3])
                     : "r"(from));
    return q;
}

#ifdef GENERATION_HOPPER
#include "ptx/hopper_instructions.h"
#define BARRIER_TEST "mbarrier.try_wait"
#else
#include "ptx/ada_instructions.h"
#define BARRIER_TEST "mbarrier.test_wait"
#endif

INLINE void barrier_init(uint32_t barrier, uint32_t arrivals)
{
    __asm__ volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void barrier_arrive(uint32_t barrier, bool is_wanted)
{
    __asm__ volatile(
        "{.reg .pred p; setp.ne.u32 p, %1, 0; @p mbarrier.arrive.shared.b64 _, [%0];}" ::"r"(barrier),
        "r"((uint32_t)is_wanted)
        : "memory");
}

INLINE bool barrier_has_passed(uint32_t barrier, uint32_t parity)
{
    uint32_t passed;
    __asm__ volatile("{.reg .pred p; " BARRIER_TEST ".parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                     : "=r"(passed)
                     : "r"(barrier), "r"(parity)
                     : "memory");
    return passed;
}

#endif
