#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "job/chunks/split.h"

static int random_below(uint32_t *state, int limit)
{
    *state = *state * 1664525U + 1013904223U;
    return (int)((*state >> 8) % (uint32_t)limit);
}

static void check_chunks(const ChunkPlan *plan, int64_t first, int64_t end, const SplitRule *rule)
{
    const int64_t most = rule->split_shots ? end - first : (int64_t)plan->cuts.count + 1;
    assert_int_equal(plan->chunk_count, most < rule->chunks ? most : rule->chunks);
    assert_true(rule->split_shots || !chunk_plan_split_shots(plan));
    int64_t next = first;
    for (const Chunk *chunk = plan->chunks; chunk < plan->chunks + plan->chunk_count; chunk++) {
        assert_int_equal(chunk->first, next);
        assert_true(chunk->frames > 0);
        assert_in_range(chunk->overlap, 0, rule->overlap);
        assert_true(chunk->first - chunk->overlap >= first);
        for (int64_t frame = chunk->first; frame > chunk->first - chunk->overlap; frame--)
            assert_false(index_list_has(&plan->cuts, frame));
        next += chunk->frames;
    }
    assert_int_equal(next, end);
}

static void chunks_cover_any_video_once(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        Error error = {0};
        ChunkPlan plan = {0};
        const int64_t first = random_below(&seed, 3);
        const int64_t end = first + 1 + random_below(&seed, 200);
        const int rarity = 1 + random_below(&seed, 60);
        for (int64_t frame = first + 1; frame < end; frame++)
            if (!random_below(&seed, rarity))
                assert_true(index_list_append(&plan.cuts, frame, &error));
        SplitRule rule = {.chunks = 1 + random_below(&seed, 20), .split_shots = round % 2};
        rule.overlap = random_below(&seed, 9);
        assert_true(split_choose_chunks(&plan, first, end, &rule, &error));
        check_chunks(&plan, first, end, &rule);
        chunk_plan_clear(&plan);
    }
}

static void the_cuts_that_are_nearest_to_equal_shares_are_taken(void **state)
{
    (void)state;
    Error error = {0};
    ChunkPlan plan = {0};
    const int64_t cuts[] = {5, 90, 104, 150, 195, 260};
    for (size_t place = 0; place < sizeof cuts / sizeof *cuts; place++)
        assert_true(index_list_append(&plan.cuts, cuts[place], &error));
    assert_true(split_choose_chunks(&plan, 0, 300, &(SplitRule){.chunks = 3}, &error));
    assert_int_equal(plan.chunks[1].first, 104);
    assert_int_equal(plan.chunks[2].first, 195);
    chunk_plan_clear(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(chunks_cover_any_video_once),
                                       cmocka_unit_test(the_cuts_that_are_nearest_to_equal_shares_are_taken)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
