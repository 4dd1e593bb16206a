/* Writes a fixture that checks every boundary and the head. */
#ifndef NR_CHECK_FIXTURE_WRITER_H
#define NR_CHECK_FIXTURE_WRITER_H

#include "check/fixture.h"

typedef struct {
    const char *directory;
    const Plan *plan;
    JsonBuilder json; /* the manifest */
    cJSON *capture;   /* its part under CAPTURE_KEY, for the caller to add to */
    cJSON *blocks, *transitions, *digests;
    bool is_partial;
} FixtureWriter;

/* Borrows the directory's name and the plan. With `overwrite`, removes the fixture that is there. */
FixtureWriter *fixture_writer_open(const char *directory, const Plan *plan, bool overwrite, Error *error);

/* Without a commit, removes what it wrote. */
void fixture_writer_close(FixtureWriter *writer);

/* A TensorObserver for replay_run, whose context is the writer. */
bool fixture_writer_add(void *context, const Tensor *tensor, const void *bytes, Error *error);

/* The manifest comes last, so a directory that has one is whole. */
bool fixture_writer_commit(FixtureWriter *writer, Error *error);

#endif
