#include "filter/model_notes.h"

#include <string.h>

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

static void warn_of_weak_options(const Model *model, const Look *look, const char *dashes, const Log *log)
{
    if (look->masks[MASK_CONTROL] && !(model->lanes_read & (TONE_LANE | STRUCTURE_LANE | AUTO_MASK_LANES)))
        log_print(log, LOG_WARNING,
                  "model %s ignores the green and blue of %scontrol-mask; red sets its strength", model->name,
                  dashes);
    if (look->network_scale < 1 && model->builtin && !strcmp(model->builtin->family, DEFAULT_MODEL))
        log_print(log, LOG_WARNING,
                  "model %s is a denoiser, and with %snetwork-scale it leaves fine noise in place",
                  model->name, dashes);
}

static void say_what_it_is(const Model *model, const Log *log)
{
    if (model->is_synthetic)
        log_print(log, LOG_WARNING, "the synthetic model's weights are random, so the picture means nothing");
    if (model->builtin)
        log_print(log, LOG_NOTE, "model %s is %s, not NVIDIA's re-rendering", model->name,
                  model->builtin->summary);
}

void log_model_notes(Model *const models[MAX_PASSES], const Chain *chain, const char *dashes, const Log *log)
{
    int introduced = -1; /* the last link that makes a pass */
    for (int link = 0; link < chain_length(chain); link++) {
        const Look look = chain_look(chain, link);
        if (look.intensity == 0)
            continue;
        if (introduced < 0 || models[link] != models[introduced])
            say_what_it_is(models[link], log);
        introduced = link;
        warn_of_ignored_options(models[link], &look, dashes, log);
        warn_of_weak_options(models[link], &look, dashes, log);
    }
}
