/*
 * Large items share weights and inputs, and small ones leave no multiprocessor idle. So a phase gets the
 * largest cut that still makes an item for each multiprocessor. The exceptions come from timing every cut of
 * every phase on Hopper, at sizes from 512x512 to 3840x2160.
 */
#include "route/vulkan/tensor/items.h"

#include "base/memory.h"

/* A product over this many slabs reads so much that the L2 cache holds it back, and not the tensor cores. */
enum { LONG_SLABS = 128 };

typedef struct {
    uint32_t warpgroups, span; /* as in Phase */
} Cut;

uint32_t item_count(const Phase *phase)
{
    return divide_up(phase->shares, phase->warpgroups) * phase->columns;
}

static Phase with_cut(Phase phase, Cut cut)
{
    phase.warpgroups = cut.warpgroups;
    phase.span = cut.span;
    phase.columns /= cut.span;
    phase.chunks *= cut.span;
    return phase;
}

static bool pays_to_span(const Phase *phase, uint32_t warpgroups)
{
    if (phase->kind == PHASE_LINEAR)
        return phase->slabs < LONG_SLABS;
    return (phase->kind == PHASE_WINDOW_HEAD || phase->kind == PHASE_GLOBAL_QKV) && warpgroups == 3;
}

static bool suits(const Phase *phase, Cut cut, uint32_t multiprocessors)
{
    const Phase after = with_cut(*phase, cut);
    /* Among few items, those with one warpgroup of three at work would leave the card uneven. */
    const bool is_uneven =
        cut.warpgroups == 3 && phase->shares % 3 == 1 && phase->shares > 1 && phase->shares < 12;
    return (cut.span == 1 || pays_to_span(phase, cut.warpgroups)) && item_count(&after) >= multiprocessors &&
           !is_uneven;
}

void items_choose(Phase *phase, uint32_t most_warpgroups, uint32_t multiprocessors)
{
    static const Cut largest_first[] = {{3, 2}, {2, 2}, {3, 1}, {2, 1}};
    phase->shares = phase->is_by_window ? phase->windows_x * phase->windows_y
                                        : divide_up(phase->counted_tiles, WARPGROUP_TILES);
    /* A whole block is one column, and its launch has only the warpgroups that pay. */
    Cut chosen = {phase->columns == 1 ? most_warpgroups : 1, 1};
    for (size_t i = 0; phase->columns > 1 && i < COUNT_OF(largest_first); i++) {
        if (largest_first[i].warpgroups <= most_warpgroups &&
            suits(phase, largest_first[i], multiprocessors)) {
            chosen = largest_first[i];
            break;
        }
    }
    *phase = with_cut(*phase, chosen);
}
