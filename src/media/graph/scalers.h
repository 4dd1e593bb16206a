/*
 * What every scaler of a graph is told: the user's, and those that libavfilter adds to change a pixel format.
 * It has to be said in text, since newer versions take no option once a filter is parsed.
 */
#ifndef NR_MEDIA_GRAPH_SCALERS_H
#define NR_MEDIA_GRAPH_SCALERS_H

#include "base/error.h"

typedef struct {
    bool is_exact;
    bool keeps_fields; /* apart, in each frame that is interlaced */
} ScalerNeeds;

/* For the graph's `scale_sws_opts`, or NULL. They do not reach a scaler that the user gives flags. */
const char *scalers_defaults(ScalerNeeds needs);

/* The graph's text, with the needs added wherever the user gives flags. Free it with av_free. */
char *scalers_rewrite(const char *text, ScalerNeeds needs, Error *error);

#endif
