/* Finds where two fixtures part. Needs no model. */
#ifndef NR_CHECK_DIFF_H
#define NR_CHECK_DIFF_H

#include "base/log.h"
#include "check/fixture.h"

/* Prints a verdict for each tensor that both hold. Fails unless those agree. */
bool diff_run(const Fixture *a, const Fixture *b, FILE *file, const Log *log, Error *error);

/* `other`'s tensor of the same name and shape. */
const StoredTensor *diff_counterpart(const StoredTensor *tensor, const Fixture *other, Error *error);

#endif
