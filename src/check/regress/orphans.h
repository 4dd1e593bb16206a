/* Finds the baselines whose video or option set has left the suite. Nothing else would tell of those. */
#ifndef NR_CHECK_REGRESS_ORPHANS_H
#define NR_CHECK_REGRESS_ORPHANS_H

#include "check/regress/suite.h"

typedef struct {
    const char *path;
    const char *set_name; /* for a set that has gone, its folder's */
    const char *video;
    bool has_set;
} Orphan;

typedef struct {
    bool (*see)(void *context, const Orphan *orphan, Error *error);
    void *context;
} OrphanObserver;

/* Those of a set that belong to none of `videos`. */
bool orphans_of_set(const OptionSet *set, const VideoList *videos, const OrphanObserver *observer,
                    Error *error);

/* Those of every folder that belongs to no set. */
bool orphans_of_suite(const Suite *suite, const OrphanObserver *observer, Error *error);

#endif
