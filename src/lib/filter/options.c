#include "filter/options.h"

#include "frame/cuts.h"

#define COMPUTE(field) offsetof(ComputeOptions, field)
#define LOOK(field) offsetof(Look, field)
#define FILTER(field) offsetof(FilterOptions, field)

FilterOptions filter_defaults(void)
{
    return (FilterOptions){.compute.device = ANY_DEVICE,
                           .chain.look = look_defaults(),
                           .scene_cut = CUTS_DEFAULT_THRESHOLD,
                           .queue_depth = 6};
}

const Option compute_options[] = {
    {"model", OPTION_TEXT, COMPUTE(model), "M",
     "builtin[@N] to denoise, builtin:relight[@N] to relight 3D footage, a model directory or synthetic "
     "(default: builtin, or for the programs $NRFILTER_MODEL)",
     .letter = 'm'},
    {"route", OPTION_CHOICE, COMPUTE(route), ROUTE_NAMES,
     .help = "what runs the network; a named route never falls back"},
    {"cpu-level", OPTION_CHOICE, COMPUTE(cpu_level), CPU_LEVEL_NAMES,
     .help = "the instructions that the CPU routes may use"},
    {"device", OPTION_INT, COMPUTE(device), "N", "which GPU, as nrtool devices counts them", .max = 255},
    {"cache", OPTION_TEXT, COMPUTE(cache), "DIR", .help = "where auto keeps its timings of the routes"},
    {"threads", OPTION_INT, COMPUTE(threads), "N", "CPU threads; 0 is one for each CPU", .max = 1024,
     .letter = 'j'},
    {0},
};

const Option look_options[] = {
    {"style", OPTION_CHOICE, LOOK(style), "default|natural|cinematic", "the network's style",
     .affects = AFFECTS_FRAMES},
    {"intensity", OPTION_FLOAT, LOOK(intensity), "X", "how much of the change to apply", .max = 2,
     .affects = AFFECTS_FRAMES},
    {"tone", OPTION_FLOAT, LOOK(tone), "X", "change of light and colour", .max = 2,
     .affects = AFFECTS_FRAMES},
    {"structure", OPTION_FLOAT, LOOK(structure), "X", "change of detail; the denoiser's strength", .max = 2,
     .affects = AFFECTS_FRAMES},
    {"skin", OPTION_FLOAT, LOOK(skin), "X", "the same on skin; below 0 follows structure", .min = -1,
     .max = 2, .affects = AFFECTS_FRAMES},
    {"no-auto-mask", OPTION_UNSET, LOOK(auto_mask), NULL, "treat skin like all else",
     .affects = AFFECTS_FRAMES},
    {"color-strength", OPTION_FLOAT, LOOK(color_strength), "X", "0 keeps the source's colours", .max = 2,
     .affects = AFFECTS_FRAMES},
    {"seed", OPTION_UINT32, LOOK(seed), "N", "seed of the noise", .max = UINT32_MAX,
     .affects = AFFECTS_FRAMES},
    {"noise", OPTION_CHOICE, LOOK(noise), "portable|native", "native needs an NVIDIA GPU",
     .affects = AFFECTS_FRAMES},
    {"paper-white", OPTION_FLOAT, LOOK(paper_white), "NITS", "white of HDR and linear input", .min = 1,
     .max = 10000, .affects = AFFECTS_FRAMES},
    {"steady", OPTION_FLOAT, LOOK(steady), "X", "calm a model that shimmers; try 0.8", .max = 1,
     .affects = AFFECTS_FRAMES},
    {"network-scale", OPTION_FLOAT, LOOK(network_scale), "X", "run the network on a smaller copy", .min = 0.1,
     .max = 1, .affects = AFFECTS_FRAMES},
    {"passes", OPTION_INT, LOOK(passes), "N", "run the model again on its own result", .min = 1,
     .max = MAX_PASSES, .affects = AFFECTS_FRAMES},
    {"mask-mode", OPTION_CHOICE, LOOK(mask_mode), "replace|mean|min|max",
     "how a control mask's structure meets auto-mask's", .affects = AFFECTS_FRAMES},
    {"mask", OPTION_TEXT, LOOK(masks[MASK_PLAIN]), "FILE", "filter only where this picture or video is white",
     .affects = AFFECTS_FRAMES},
    {"control-mask", OPTION_TEXT, LOOK(masks[MASK_CONTROL]), "FILE",
     "its red, green and blue scale intensity, tone and structure", .affects = AFFECTS_FRAMES},
    {0},
};

static bool store_then(const char *model, void *chain, Error *error)
{
    return chain_then(chain, model, error);
}

const Option then_option[] = {
    {"then", OPTION_CALL, 0, "MODEL", "a further pass; the look options after it are its own",
     .store = store_then},
    {0},
};

const Option history_options[] = {
    {"history", OPTION_CHOICE, LOOK(history), "motion|static|off", "how the last result is carried over",
     .affects = AFFECTS_FRAMES},
    {"warmup", OPTION_INT, LOOK(warmup), "N", "extra runs of a shot's first frame", .max = 100,
     .affects = AFFECTS_FRAMES},
    {0},
};

const Option scene_cut_option[] = {
    {"scene-cut", OPTION_FLOAT, 0, "X|off", "a lower value finds more cuts", .min = 0.001, .max = 1,
     .affects = AFFECTS_FRAMES},
    {0},
};

const Option exact_option[] = {
    {"exact", OPTION_FLAG, 0, .help = "the same frames on any machine and route", .affects = AFFECTS_FILE},
    {0},
};

const Option queue_depth_option[] = {
    {"queue-depth", OPTION_INT, 0, "N", "frames in flight", .min = 1, .max = MAX_QUEUE_DEPTH},
    {0},
};

const Option filter_options[] = {
    OPTIONS_FROM(compute_options, FILTER(compute)),
    OPTIONS_FROM(look_options, FILTER(chain.look)),
    OPTIONS_FROM(then_option, FILTER(chain)),
    OPTIONS_FROM(history_options, FILTER(chain.look)),
    OPTIONS_FROM(scene_cut_option, FILTER(scene_cut)),
    OPTIONS_FROM(exact_option, FILTER(exact)),
    OPTIONS_FROM(queue_depth_option, FILTER(queue_depth)),
    {0},
};

void look_describe(FILE *file, const Look *look)
{
    const Look defaults = look_defaults();
    options_describe(file, look_options, look, &defaults, AFFECTS_FRAMES);
}

void chain_describe_earlier(FILE *file, const Chain *chain)
{
    for (int link = 0; link < chain->earlier_count; link++) {
        const Look look = chain_look(chain, link);
        look_describe(file, &look);
        fputs(ftell(file) > 0 ? " --then" : "--then", file);
    }
}
