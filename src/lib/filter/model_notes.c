#include "filter/model_notes.h"

#include "base/memory.h"

static void warn_of_ignored_options(const Model *model, const Look *look, const char *dashes, const Log *log)
{
    const Look usual = look_defaults();
    const bool is_styled = look->style != usual.style;
    const struct {
        const char *name;
        unsigned lanes;
        bool is_set, grades;
    } options[] = {
        {"style", STYLE_LANE, is_styled, true},
        {"tone", TONE_LANE, look->tone != usual.tone, is_styled},
        {"structure", STRUCTURE_LANE | AUTO_MASK_LANES, look->structure != usual.structure, false},
        {"skin", SKIN_LANE, look->skin != usual.skin, false},
        {"no-auto-mask", AUTO_MASK_LANES, look->auto_mask != usual.auto_mask, false},
        {"seed", NOISE_LANES, look->seed != usual.seed, false},
        {"noise", NOISE_LANES, look->noise != usual.noise, false},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!options[i].is_set || (options[i].lanes & model->lanes_read))
            continue;
        if (options[i].grades)
            log_print(log, LOG_WARNING, "model %s ignores %s%s, which only sets the colour grade after it",
                      model->name, dashes, options[i].name);
        else
            log_print(log, LOG_WARNING, "model %s ignores %s%s; %sintensity sets its strength", model->name,
                      dashes, options[i].name, dashes);
    }
}

void log_model_notes(const Model *model, const Look *look, const char *dashes, const Log *log)
{
    if (look->intensity == 0)
        return;
    if (model->is_synthetic)
        log_print(log, LOG_WARNING, "the synthetic model's weights are random, so the picture means nothing");
    if (model->builtin)
        log_print(log, LOG_NOTE, "the built-in model is %s, not NVIDIA's re-rendering",
                  model->builtin->summary);
    warn_of_ignored_options(model, look, dashes, log);
}
