#include "model/model.h"

#include <stdlib.h>

#include "base/clock.h"
#include "model/storage.h"

static Model *open_by_name(const char *name, Error *error)
{
    if (!strcmp(name, "synthetic"))
        return model_synthesize(MAX_BLOCKS, 1, error);
    return strcmp(name, "builtin") == 0 ? model_builtin(error) : model_load(name, error);
}

Model *model_open(const char *name, const Log *log, Error *error)
{
    if (!name)
        name = getenv("NRFILTER_MODEL");
    const double start = clock_seconds();
    Model *model = open_by_name(name && *name ? name : "builtin", error);
    if (model)
        log_print(log, LOG_DETAIL, "model %s: %d blocks, ready in %.2f s", model->name, model->block_count,
                  clock_seconds() - start);
    return model;
}
