#include "job/engine.h"

static bool has_model(const Engine *engine, const char *begun_with)
{
    return engine->model && model_suits(engine->model, engine->options.model, begun_with);
}

bool engine_is_prepared(const Engine *engine, const char *begun_with)
{
    return engine->device && has_model(engine, begun_with);
}

bool engine_prepare_model(Engine *engine, const char *begun_with, Error *error)
{
    if (has_model(engine, begun_with))
        return true;
    model_close(engine->model);
    engine->model =
        model_open(engine->options.model, begun_with, engine->options.threads, engine->log, error);
    engine->has_failed = !engine->model;
    return !engine->has_failed;
}

bool engine_prepare(Engine *engine, const char *begun_with, Error *error)
{
    if (!engine->device)
        engine->device = device_open(engine->options.device, engine->options.threads, engine->log, error);
    engine->has_failed = !engine->device;
    return engine->device && engine_prepare_model(engine, begun_with, error);
}

void engine_close(Engine *engine)
{
    device_close(engine->device);
    model_close(engine->model);
    engine->device = NULL;
    engine->model = NULL;
}
