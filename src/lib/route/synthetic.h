/* The input behind the published digests: a test card and noise. The recipe is three-dlss-nr's. */
#ifndef NR_ROUTE_SYNTHETIC_H
#define NR_ROUTE_SYNTHETIC_H

#include "base/half.h"
#include "net/geometry.h"

/* Fills `features[field][FEATURE_LANES]`. */
void synthetic_features(const Geometry *geometry, uint32_t seed, Half *features);

/* The same in a new allocation, which the caller frees. */
Half *synthetic_features_new(const Geometry *geometry, uint32_t seed, Error *error);

#endif
