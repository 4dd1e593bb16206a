/* The instructions that a warp executes together. */
#include "frame/dialect.h"
#include "tests/emulator/instructions.h"

enum { MAX_WORDS = 6 };

typedef struct {
    uint32_t mine[MAX_WORDS];
    uint32_t of[WARP][MAX_WORDS];
} Exchange;

typedef struct {
    uint32_t value, from, result;
} Shuffle;

static void hand_round(Thread *const *threads)
{
    Exchange *first = threads[0]->posted;
    for (int lane = 0; lane < WARP; lane++)
        memcpy(first->of[lane], ((Exchange *)threads[lane]->posted)->mine, sizeof first->mine);
    for (int lane = 1; lane < WARP; lane++)
        memcpy(((Exchange *)threads[lane]->posted)->of, first->of, sizeof first->of);
}

static void shuffle_all(Thread *const *threads)
{
    for (int lane = 0; lane < WARP; lane++) {
        Shuffle *request = threads[lane]->posted;
        request->result = ((Shuffle *)threads[request->from]->posted)->value;
    }
}

uint32_t shuffle(uint32_t value, uint32_t from)
{
    Shuffle request = {value, from, 0};
    meet(WARP, &request, shuffle_all);
    return request.result;
}

uint32_t any_lane(uint32_t condition)
{
    Exchange all = {.mine = {condition}};
    meet(WARP, &all, hand_round);
    for (int lane = 0; lane < WARP; lane++)
        condition |= all.of[lane][0];
    return condition != 0;
}

/* Of the 8x8 matrix that the lanes hold in `word`. */
static Half element(const Exchange *all, int word, uint32_t row, uint32_t column)
{
    return (Half)(all->of[row * 4 + column / 2][word] >> column % 2 * 16);
}

uint32_t transpose_matrix(uint32_t elements)
{
    const uint32_t lane = thread_index() % WARP;
    Exchange all = {.mine = {elements}};
    meet(WARP, &all, hand_round);
    return element(&all, 0, lane % 4 * 2, lane / 4) | (uint32_t)element(&all, 0, lane % 4 * 2 + 1, lane / 4)
                                                          << 16;
}

static void store_row(uint32_t to, Quad q, bool is_transposed)
{
    const uint32_t lane = thread_index() % WARP;
    Exchange all = {.mine = {q.word[0], q.word[1], q.word[2], q.word[3]}};
    meet(WARP, &all, hand_round);
    Half *row = shared_bytes(to, 16);
    for (uint32_t i = 0; i < 8; i++)
        row[i] = is_transposed ? element(&all, (int)lane / 8, i, lane % 8)
                               : element(&all, (int)lane / 8, lane % 8, i);
}

void store_matrices(uint32_t row, Quad q)
{
    store_row(row, q, false);
}

void store_matrices_transposed(uint32_t row, Quad q)
{
    store_row(row, q, true);
}

/* Hopper sums halves as Blackwell does: 16 at a time, with 25 bits. */
static Half sum_halves(Half seed, const Half *a, const Half *w)
{
    Half row[32] = {seed};
    Half column[32] = {HALF_ONE};
    memcpy(row + 16, a, 16 * sizeof *a);
    memcpy(column + 16, w, 16 * sizeof *w);
    return dot_half(ARITHMETIC_BLACKWELL, row, column, 32);
}

void mma_halves(Pair sums[2], Quad a, Pair b0, Pair b1)
{
    const uint32_t lane = thread_index() % WARP;
    Exchange all = {.mine = {a.word[0], a.word[1], a.word[2], a.word[3], b0, b1}};
    meet(WARP, &all, hand_round);
    Half results[4];
    memcpy(results, sums, sizeof results);
    for (int i = 0; i < 4; i++) {
        Half row[16];
        Half column[16];
        for (int k = 0; k < 16; k++) {
            row[k] = element(&all, k / 8 * 2 + i / 2, lane / 4, k % 8);
            column[k] = element(&all, 4 + k / 8, lane % 4 * 2 + i % 2, k % 8);
        }
        results[i] = sum_halves(results[i], row, column);
    }
    memcpy(sums, results, sizeof results);
}

Quad mma_bfloats(uint32_t a0, uint32_t a1, uint32_t b, uint32_t seed)
{
    const uint32_t lane = thread_index() % WARP;
    Exchange all = {.mine = {a0, a1, b}};
    meet(WARP, &all, hand_round);
    Quad sums;
    for (int i = 0; i < 4; i++) {
        float sum = float_from_bits(seed);
        for (int k = 0; k < 8; k++)
            sum += float_from_bits((uint32_t)element(&all, i / 2, lane / 4, k) << 16) *
                   float_from_bits((uint32_t)element(&all, 2, lane % 4 * 2 + i % 2, k) << 16);
        sums.word[i] = float_bits(sum);
    }
    return sums;
}
