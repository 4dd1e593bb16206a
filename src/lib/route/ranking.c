#include "route/ranking.h"

/* The contenders that are compared with each other: some on one GPU, and the host's. */
typedef struct {
    Contender *members[ROUTE_COUNT];
    int count;
} Heat;

static Contender *find_left(Ranking *ranking, RouteKind kind)
{
    for (Contender *contender = ranking->contenders; contender < ranking->contenders + ranking->count;
         contender++)
        if (!contender->is_out && contender->kind == kind)
            return contender;
    return NULL;
}

/* A later GPU waits until the earlier ones have failed, and `shader` until its GPU's fast routes have. */
static Heat gather_heat(Ranking *ranking)
{
    Heat heat = {0};
    for (Contender *next = ranking->contenders; next < ranking->contenders + ranking->count; next++) {
        const Contender *first = heat.members[0];
        const bool waits =
            first && route_is_on_gpu(next->kind) &&
            (next->gpu != first->gpu || route_is_fast(next->kind) != route_is_fast(first->kind));
        if (!next->is_out && !waits)
            heat.members[heat.count++] = next;
    }
    return heat;
}

/* False if a member turned out not to work, so that the heat must be gathered again. */
static bool time_heat(const Ranking *ranking, const Heat *heat)
{
    for (int place = 0; heat->count > 1 && place < heat->count; place++) {
        Contender *member = heat->members[place];
        member->is_timed = member->is_timed || ranking->time(ranking->context, member);
        member->is_out = !member->is_timed;
        if (member->is_out)
            return false;
    }
    return true;
}

static Contender *find_fastest(Ranking *ranking)
{
    Heat heat = gather_heat(ranking);
    while (!time_heat(ranking, &heat))
        heat = gather_heat(ranking);
    Contender *best = heat.members[0];
    for (int place = 1; place < heat.count; place++)
        if (heat.members[place]->milliseconds < best->milliseconds)
            best = heat.members[place];
    return best;
}

const Contender *ranking_next(Ranking *ranking)
{
    /* It is exact, and faster than all else on every card that has it. */
    Contender *next = find_left(ranking, ROUTE_TENSOR);
    if (!next)
        next = find_fastest(ranking);
    if (next)
        next->is_out = true;
    return next;
}
