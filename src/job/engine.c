#include "job/engine.h"

bool engine_is_prepared(const Engine *engine, const char *begun_with)
{
    return engine->model && model_suits(engine->model, engine->options.model, begun_with);
}

bool engine_prepare(Engine *engine, const char *begun_with, Error *error)
{
    const ComputeOptions *options = &engine->options;
    if (engine_is_prepared(engine, begun_with))
        return true;
    if (!engine->device)
        engine->device = device_open(options->device, options->threads, engine->log, error);
    if (!engine->device)
        return false;
    model_close(engine->model);
    engine->model = model_open(options->model, begun_with, options->threads, engine->log, error);
    return engine->model != NULL;
}

void engine_close(Engine *engine)
{
    device_close(engine->device);
    model_close(engine->model);
    engine->device = NULL;
    engine->model = NULL;
}
