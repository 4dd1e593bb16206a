/* The order in which ROUTE_AUTO tries routes and GPUs. It times only those that it has to choose between. */
#ifndef NR_ROUTE_RANKING_H
#define NR_ROUTE_RANKING_H

#include "route/route.h"

enum { MOST_RANKED_GPUS = 16 };

typedef struct {
    RouteKind kind;
    int gpu; /* ANY_DEVICE for a route on the host */
    bool is_out, is_timed;
    double milliseconds;
} Contender;

typedef struct {
    Contender contenders[MOST_RANKED_GPUS * ROUTE_COUNT]; /* GPU by GPU, best first, and then the host's */
    int count;
    /* Sets `milliseconds`. False if the route does not work there. */
    bool (*time)(void *context, Contender *contender);
    void *context;
} Ranking;

/* The next to try, which is then out of the ranking. NULL if none is left. */
const Contender *ranking_next(Ranking *ranking);

#endif
