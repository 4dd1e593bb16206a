/* The instructions that only the Hopper kernels use. */
#ifndef NR_PTX_HOPPER_INSTRUCTIONS_H
#define NR_PTX_HOPPER_INSTRUCTIONS_H

/* Not assembly, so that clang computes what depends on it alone before a loop, and keeps that in registers.
 */
INLINE uint32_t thread_index(void)
{
    return __nvvm_read_ptx_sreg_tid_x();
}

/* No compiler knows that this is 0. */
NULLARY(hidden_zero, "mov.u32 %0, %%dynamic_smem_size; shr.u32 %0, %0, 24;")

ORDERING(wgmma_fence, "wgmma.fence.sync.aligned;")
ORDERING(wgmma_commit, "wgmma.commit_group.sync.aligned;")
ORDERING(fence_shared_for_async, "fence.proxy.async.shared::cta;")
ORDERING(fence_global_for_async, "fence.proxy.async.global;")

/* Waiting for more batches than were asked for is always right. */
INLINE void wgmma_wait(int batches_left)
{
    if (batches_left == 0)
        __asm__ volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    else if (batches_left == 1)
        __asm__ volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    else if (batches_left == 2)
        __asm__ volatile("wgmma.wait_group.sync.aligned 2;" ::: "memory");
    else
        __asm__ volatile("wgmma.wait_group.sync.aligned 3;" ::: "memory");
}

/* For a whole warpgroup. The second waits until the block's other warpgroups have given enough up. */
#define LOWER_REGISTERS(count) __asm__ volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count))
#define RAISE_REGISTERS(count) __asm__ volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count))

/* Hidden from clang, which would turn each later addition into one for each word. */
INLINE uint64_t join_words(uint32_t low, uint32_t high)
{
    uint64_t both;
    __asm__("mov.b64 %0, {%1, %2};" : "=l"(both) : "r"(low), "r"(high));
    return both;
}

#define SUMS_8(mode, s)                                                                               \
    mode((s)[0]), mode((s)[1]), mode((s)[2]), mode((s)[3]), mode((s)[4]), mode((s)[5]), mode((s)[6]), \
        mode((s)[7])
#define SUMS_16(mode, s) SUMS_8(mode, s), SUMS_8(mode, (s) + 8)
#define SUMS_32(mode, s) SUMS_16(mode, s), SUMS_16(mode, (s) + 16)
#define LIST_8 "%0, %1, %2, %3, %4, %5, %6, %7"
#define LIST_16 LIST_8 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define LIST_32 LIST_16 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define WGMMA(n, count, mode, keep)                                                                        \
    __asm__ volatile("wgmma.mma_async.sync.aligned.m64n" #n "k32.f16.e4m3.e4m3 {" LIST_##count             \
                     "}, {%[a0], %[a1], %[a2], %[a3]}, %[b], " #keep ", 1, 1;"                             \
                     : SUMS_##count(mode, sums)                                                            \
                     : [a0] "r"(a.word[0]), [a1] "r"(a.word[1]), [a2] "r"(a.word[2]), [a3] "r"(a.word[3]), \
                       [b] "l"(descriptor))
#define WGMMA_OF_WIDTH(n, count)  \
    if (columns == (n) && fresh)  \
        WGMMA(n, count, "=r", 0); \
    if (columns == (n) && !fresh) \
    WGMMA(n, count, "+r", 1)

/* sums = a * B, plus the old sums unless `fresh`. */
// NOLINTNEXTLINE(readability-non-const-parameter): it does not see the assembly write `sums`
INLINE void wgmma(Pair *sums, int columns, Quad a, uint64_t descriptor, bool fresh)
{
    WGMMA_OF_WIDTH(32, 8);
    WGMMA_OF_WIDTH(64, 16);
    WGMMA_OF_WIDTH(128, 32);
}

/* m16n8k8 on bfloat16, giving the bits of four f32 sums that start from the bits `seed`. */
INLINE Quad mma_bfloats(uint32_t a0, uint32_t a1, uint32_t b, uint32_t seed)
{
    Quad d;
    __asm__ volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %7, %7, "
        "%7};"
        : "=r"(d.word[0]), "=r"(d.word[1]), "=r"(d.word[2]), "=r"(d.word[3])
        : "r"(a0), "r"(a1), "r"(b), "r"(seed));
    return d;
}

/* Four 8x8 matrices of 16-bit elements; each lane names where one row goes. */
INLINE void store_matrices(uint32_t row, Quad q)
{
    __asm__ volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
                     "r"(q.word[0]), "r"(q.word[1]), "r"(q.word[2]), "r"(q.word[3])
                     : "memory");
}

INLINE void store_matrices_transposed(uint32_t row, Quad q)
{
    __asm__ volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
                     "r"(q.word[0]), "r"(q.word[1]), "r"(q.word[2]), "r"(q.word[3])
                     : "memory");
}

/* The barrier passes when the bytes have arrived. */
INLINE void bulk_copy(uint32_t to, Address from, uint32_t bytes, uint32_t barrier)
{
    __asm__ volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
        "l"(from), "r"(bytes), "r"(barrier));
}

INLINE void bulk_prefetch(Address from, uint32_t bytes)
{
    __asm__ volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
}

#endif
