/* The inside of NrOptions, and what is opened from them. */
#ifndef NR_API_OPTIONS_H
#define NR_API_OPTIONS_H

#include "filter/options.h"

struct NrOptions {
    FilterOptions values;
    char *model_name, *cache_name; /* the copy that `values` points to */
    Log log;
};

/* A view of the options, or of the defaults for NULL. */
NrOptions options_or_defaults(const NrOptions *options);

Model *options_open_model(const NrOptions *options, Error *error);
Device *options_open_device(const NrOptions *options, Error *error);

#endif
