/* Short hashes of the named tensors, in the form that three-dlss-nr publishes them. */
#ifndef NR_CHECK_DEVICE_DIGESTS_H
#define NR_CHECK_DEVICE_DIGESTS_H

#include "route/route.h"

enum { DIGEST_HEX_SIZE = 17 };

/* Whether files and digests hold the tensor's halves as f32, as they do the features and the head. */
bool tensor_is_widened(const Tensor *tensor);
void widen_halves(const Half *halves, size_t count, float *floats);

/* `bytes` are as a route holds them. */
bool tensor_digest(const Tensor *tensor, const void *bytes, char hex[DIGEST_HEX_SIZE], Error *error);

/* Runs the synthetic features and prints "name digest" lines. Fails if the fused network's head differs. */
bool digests_print(FILE *file, Route *route, const Geometry *geometry, uint32_t seed, Error *error);

#endif
