/* Holds a way of running the network to the cpu route, on small fields and odd weights. For cmocka tests. */
#ifndef NR_TESTS_SUPPORT_DUEL_H
#define NR_TESTS_SUPPORT_DUEL_H

#include "route/route.h"

/* Runs `model` as network_run() does, with an observer only for PLAN_ALL_TENSORS. */
typedef bool Contender(const Model *model, const Geometry *geometry, const Half *features, Half *head,
                       const TensorObserver *observer, Error *error);

typedef struct {
    Size field;       /* multiples of 16, and free to be smaller than any picture's */
    uint32_t oddity;  /* 0 keeps the synthetic weights; any other seeds extreme ones in some places */
    bool has_dead_up; /* the `up` matrix into level 1 is zero */
    bool is_observed; /* compare every named tensor, and not the head alone */
} Duel;

/* The model is the synthetic one of 31 blocks, with only two in the ViT. */
void duel(Contender *contender, Duel terms);

#endif
