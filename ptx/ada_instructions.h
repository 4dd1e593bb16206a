/* The instructions that only the Ada and Blackwell kernels use. */
#ifndef NR_PTX_ADA_INSTRUCTIONS_H
#define NR_PTX_ADA_INSTRUCTIONS_H

/* Assembly, since there are no registers to spare for what clang would compute from it before a loop. */
NULLARY(thread_index, "mov.u32 %0, %%tid.x;")

/* m16n8k32 on E4M3. */
// NOLINTNEXTLINE(readability-non-const-parameter): it does not see the assembly write `sums`
INLINE void mma_codes(Pair sums[2], Quad a, uint32_t b0, uint32_t b1)
{
    __asm__ volatile(
        "mma.sync.aligned.m16n8k32.row.col.f16.e4m3.e4m3.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, "
        "%1};"
        : "+r"(sums[0]), "+r"(sums[1])
        : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "r"(b0), "r"(b1));
}

/* Four 8x8 matrices of 16-bit elements; each lane names where one row is. */
INLINE Quad load_matrices(uint32_t row)
{
    Quad q;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(q.word[0]), "=r"(q.word[1]), "=r"(q.word[2]), "=r"(q.word[3])
                     : "r"(row));
    return q;
}

INLINE void async_copy_quad(uint32_t to, Address from)
{
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from));
}

INLINE void arrive_after_copies(uint32_t barrier)
{
    __asm__ volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier));
}

INLINE void prefetch_line(Address line)
{
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

#endif
