#include "model/model.h"

#include <stdlib.h>

#include "base/clock.h"
#include "model/storage.h"

#define BUILTIN "builtin"
#define SYNTHETIC "synthetic"

/* The N of "builtin@N", or NULL for any other name. */
static const char *edition_digits(const char *name)
{
    if (strncmp(name, BUILTIN "@", sizeof BUILTIN) != 0)
        return NULL;
    const char *digits = name + sizeof BUILTIN;
    const size_t count = strspn(digits, "0123456789");
    return count > 0 && count < 10 && !digits[count] ? digits : NULL;
}

bool model_is_directory(const char *name)
{
    return strcmp(name, SYNTHETIC) != 0 && strcmp(name, BUILTIN) != 0 && !edition_digits(name);
}

static Model *open_by_name(const char *name, int edition, Error *error)
{
    if (model_is_directory(name))
        return model_load(name, error);
    if (!strcmp(name, SYNTHETIC))
        return model_synthesize(MAX_BLOCKS, 1, error);
    const char *digits = edition_digits(name);
    if (digits)
        return model_builtin(name, (int)strtol(digits, NULL, 10), error);
    Model *model = model_builtin(name, edition, error);
    if (!model && edition > NEWEST_EDITION)
        error_prefix(error, "the work was begun with builtin@%d", edition);
    return model;
}

bool model_suits(const Model *model, int edition)
{
    return strcmp(model->name, BUILTIN) != 0 || model->edition == edition;
}

Model *model_open(const char *name, int edition, const Log *log, Error *error)
{
    if (!name)
        name = getenv("NRFILTER_MODEL");
    const double start = clock_seconds();
    Model *model = open_by_name(name && *name ? name : BUILTIN, edition, error);
    if (!model)
        return NULL;
    if (!model_suits(model, NEWEST_EDITION))
        log_print(log, LOG_NOTE, "keeping to builtin@%d, with which this work was begun", edition);
    log_print(log, LOG_DETAIL, "model %s: %d blocks, ready in %.2f s", model->name, model->block_count,
              clock_seconds() - start);
    return model;
}
