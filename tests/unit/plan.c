#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "base/memory.h"
#include "model/storage.h"
#include "model/synthetic.h"
#include "net/arena.h"
#include "net/plan.h"
#include "tests/support/scratch.h"

static void known_geometries(void **state)
{
    (void)state;
    static const Size cases[][4] = {
        /* picture, field, level 0, level 5 */
        {{1, 1}, {336, 320}, {168, 160}, {8, 8}},
        {{64, 64}, {336, 320}, {168, 160}, {8, 8}},
        {{512, 512}, {576, 512}, {288, 256}, {12, 8}},
        {{644, 768}, {768, 768}, {384, 384}, {12, 12}},
        {{768, 768}, {832, 768}, {416, 384}, {16, 12}},
        {{1920, 1080}, {1920, 1152}, {960, 576}, {32, 20}},
        {{3840, 2160}, {3840, 2176}, {1920, 1088}, {60, 36}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        Geometry geometry;
        assert_true(geometry_init(&geometry, cases[i][0].width, cases[i][0].height, &error));
        const Size got[] = {geometry.picture, geometry.field, geometry.levels[0], geometry.levels[5]};
        assert_memory_equal(got, cases[i], sizeof got);
    }
}

static void every_size_up_to_the_limit_has_whole_windows(void **state)
{
    (void)state;
    Error error = {0};
    Geometry geometry;
    for (int side = 1; side <= MAX_PICTURE_SIDE; side++) {
        const Size sizes[] = {{side, 64}, {side, 1080}, {64, side}, {1, side}};
        for (const Size *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
            assert_true(geometry_init(&geometry, size->width, size->height, &error));
            assert_true(geometry.field.width >= size->width && geometry.field.height >= size->height);
            assert_int_equal(size_area(geometry.field), 4 * size_area(geometry.levels[0]));
            assert_true(geometry.levels[0].width % 8 == 0 && geometry.levels[0].height % 8 == 0);
        }
    }
    assert_false(geometry_init(&geometry, 64, MAX_PICTURE_SIDE + 1, &error));
    assert_message(&error, "64x8193 is over the limit");
    assert_false(geometry_init(&geometry, 0, 64, &error));
}

/* All zero, but for one weight in each `up` and `down` matrix. The `cut` one at `live_channels` holds -0. */
static Model *open_skeleton(int blocks, PartKind cut, int live_channels)
{
    Error error = {0};
    Model *model = model_new("skeleton", blocks, 0, &error);
    assert_non_null(model);
    const Layout *layout = &model->storage->layout;
    for (int r = 0; r < layout->record_count; r++)
        for (const Part *part = layout->records[r].parts;
             part < layout->records[r].parts + layout->records[r].part_count; part++)
            if (part->kind == PART_UP || part->kind == PART_DOWN)
                model->storage->records[r][part->offset + part->size - 1] =
                    part->kind == cut && layout->records[r].channels == live_channels ? 0x80 : 1;
    assert_true(model_finish(model, &error));
    return model;
}

static void build_for_1080p(Plan *plan, const Model *model, PlanScope scope)
{
    Error error = {0};
    Geometry geometry;
    assert_true(geometry_init(&geometry, 1920, 1080, &error));
    plan_build(plan, model, &geometry, scope);
    for (int s = 0; s < plan->step_count; s++) {
        const Step *step = &plan->steps[s];
        const int inputs[] = {step->x, step->raw, step->skip};
        assert_int_equal(step_result(plan, step)->first_step, s);
        for (size_t i = 0; i < COUNT_OF(inputs); i++)
            if (inputs[i] != NO_TENSOR && inputs[i] != plan->features)
                assert_in_range(s, plan->tensors[inputs[i]].first_step + 1,
                                plan->tensors[inputs[i]].last_step);
    }
}

static int count_boundaries(const Plan *plan)
{
    int count = 0;
    for (int t = 0; t < plan->tensor_count; t++)
        count += plan->tensors[t].is_boundary;
    return count;
}

static void the_full_graph(void **state)
{
    (void)state;
    Model *model = open_skeleton(71, PART_UP, 1024);
    Plan plan;
    build_for_1080p(&plan, model, PLAN_HEAD_ONLY);
    assert_int_equal(model->storage->layout.record_count, 153);
    assert_int_equal(count_boundaries(&plan), 75);
    assert_int_equal(lround(plan_flop(&plan) / 1e9), 1021);
    model_close(model);
}

static void a_zero_matrix_drops_what_feeds_it(void **state)
{
    (void)state;
    static const struct {
        int blocks;
        PartKind cut;
        int live_channels, live_blocks;
    } cases[] = {
        {31, PART_UP, 128, 14},   {31, PART_DOWN, 128, 14}, {31, PART_DOWN, 32, 6},   {71, PART_UP, 32, 10},
        {71, PART_DOWN, 256, 46}, {71, PART_UP, 512, 62},   {71, PART_DOWN, 512, 62},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Model *model = open_skeleton(cases[i].blocks, cases[i].cut, cases[i].live_channels);
        Plan plan;
        build_for_1080p(&plan, model, PLAN_HEAD_ONLY);
        int blocks = 0;
        for (int s = 0; s < plan.step_count; s++)
            blocks += plan.steps[s].kind == STEP_WINDOW_BLOCK || plan.steps[s].kind == STEP_GLOBAL_BLOCK;
        assert_int_equal(blocks, cases[i].live_blocks);
        if (cases[i].live_channels == 128)
            assert_int_equal(lround(plan_flop(&plan) / 1e9), 331);
        build_for_1080p(&plan, model, PLAN_ALL_TENSORS);
        assert_int_equal(count_boundaries(&plan), cases[i].blocks + 4);
        model_close(model);
    }
}

static void the_arena_shares_only_between_lifetimes(void **state)
{
    (void)state;
    ArenaItem chain[] = {
        {.size = 256, .last = 1}, {.size = 200, .first = 1, .last = 2}, {.size = 256, .first = 2, .last = 3}};
    assert_int_equal(arena_place(chain, 3), 512);

    Draws draws = draws_start(1);
    for (int round = 0; round < 100; round++) {
        ArenaItem items[40];
        for (ArenaItem *item = items; item < items + COUNT_OF(items); item++) {
            item->size = draws_next(&draws) % 5000;
            item->first = (int)(draws_next(&draws) % 30);
            item->last = item->first + (int)(draws_next(&draws) % 8);
        }
        const size_t total = arena_place(items, COUNT_OF(items));
        for (const ArenaItem *a = items; a < items + COUNT_OF(items); a++) {
            assert_true(a->offset % ARENA_ALIGNMENT == 0 && a->offset + a->size <= total);
            for (const ArenaItem *b = items; b < a; b++)
                assert_true(a->last < b->first || b->last < a->first || a->offset + a->size <= b->offset ||
                            b->offset + b->size <= a->offset);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_geometries),
        cmocka_unit_test(every_size_up_to_the_limit_has_whole_windows),
        cmocka_unit_test(the_full_graph),
        cmocka_unit_test(a_zero_matrix_drops_what_feeds_it),
        cmocka_unit_test(the_arena_shares_only_between_lifetimes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
