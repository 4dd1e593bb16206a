/* All but the input that decides a job's output. Pieces of work with different identities never mix. */
#ifndef NR_JOB_IDENTITY_H
#define NR_JOB_IDENTITY_H

#include "base/json.h"

/* The texts are borrowed. */
typedef struct {
    int frame_version;
    const char *frame_options, *file_options; /* in canonical form */
    const char *model, *arithmetic;           /* NULL until there is a model and a route */
} Identity;

void identity_add(JsonBuilder *builder, cJSON *parent, const Identity *identity);
bool identity_read(const cJSON *object, Identity *identity, Error *error);

/* Fails, naming the first thing that differs and both its values. What `now` does not know yet is skipped. */
bool identity_match(const Identity *before, const Identity *now, Error *error);

#endif
