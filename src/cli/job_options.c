#include "cli/job_options.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "check/fixture/frame_list.h"
#include "job/graphs.h"

#define AT(field) offsetof(JobSettings, field)
#define MAX_FRAME_INDEX 1e12

enum { FRAMES = AFFECTS_FRAMES, CONTAINER = AFFECTS_FILE };

static const Option look_rows[] = {
    OPTIONS_FROM(look_options, AT(chain.look)),
    OPTIONS_FROM(then_option, AT(chain)),
    {0},
};

static const Option history_rows[] = {
    OPTIONS_FROM(history_options, AT(chain.look)),
    {"preroll", OPTION_INT, AT(preroll), "N", "warm the history on N frames before the first", .max = 10000,
     .affects = FRAMES},
    {"motion-in", OPTION_TEXT, AT(motion_in), "PATTERN", "read motion from .flo files, like mv/%04d.flo",
     .affects = FRAMES},
    {"motion-layer", OPTION_TEXT, AT(source.input.motion_layer), "NAME",
     "read motion from this layer of each EXR", .affects = FRAMES},
    {"motion-scale", OPTION_TEXT, AT(source.input.motion_scale), "X[,Y]",
     "multiply that layer by this, like 1,-1", .affects = FRAMES},
    {0},
};

const Option source_options[SOURCE_OPTION_COUNT + 1] = {
    OPTIONS_FROM(scene_cut_option, AT(source.scene_cut)),
    {"vf", OPTION_TEXT, AT(source.input.graph), "GRAPH", "FFmpeg's filters before the network, like bwdif",
     .affects = FRAMES},
    {"fields", OPTION_CHOICE, AT(source.fields), "auto|apart|together",
     .help = "how the network gets an interlaced frame"},
    {"from", OPTION_TEXT, AT(source.input.from), "TIME", "start at this time of the input, like 1:30.5",
     .affects = FRAMES},
    {"to", OPTION_TEXT, AT(source.input.to), "TIME", "stop before this time of the input", .affects = FRAMES},
    {"start", OPTION_INT64, AT(source.input.start), "N", "the first frame to filter", .max = MAX_FRAME_INDEX,
     .affects = FRAMES},
    {"frames", OPTION_INT64, AT(source.input.frames), "N", "filter at most this many frames", .min = 1,
     .max = MAX_FRAME_INDEX, .affects = FRAMES},
    {"raw", OPTION_TEXT, AT(source.input.raw), "WxH:PIXFMT[@FPS]", "the input is headerless frames",
     .affects = FRAMES},
    {"sequence", OPTION_FLAG, AT(source.sequence), NULL, "%04d in a name is a frame number",
     .affects = FRAMES},
    {"start-number", OPTION_INT, AT(source.start_number), "N", "number of a sequence's first file",
     .max = INT32_MAX, .affects = FRAMES},
    {"fps", OPTION_TEXT, AT(source.input.fps), "R", "frame rate of a sequence, like 24 or 30000/1001",
     .affects = FRAMES},
    {"in-matrix", OPTION_TEXT, AT(source.input.matrix), "NAME", "set the YUV matrix, like bt709",
     .affects = FRAMES},
    {"in-range", OPTION_TEXT, AT(source.input.range), "NAME", "set the range: tv or pc", .affects = FRAMES},
    {"in-transfer", OPTION_TEXT, AT(source.input.transfer), "NAME", "set the transfer curve, like smpte2084",
     .affects = FRAMES},
    {"in-primaries", OPTION_TEXT, AT(source.input.primaries), "NAME", "set the primaries, like bt2020",
     .affects = FRAMES},
    {"layer", OPTION_TEXT, AT(source.input.layer), "NAME", "the layer of an EXR to filter",
     .affects = FRAMES},
    {0},
};

static const Option output_options[] = {
    {"post-vf", OPTION_TEXT, AT(post_graph), "GRAPH",
     "FFmpeg's filters after the network, like scale=1280:-2", .affects = FRAMES},
    {"codec", OPTION_TEXT, AT(codec), "NAME", "video encoder (default: by container)", .letter = 'c',
     .affects = CONTAINER},
    {"pix-fmt", OPTION_TEXT, AT(pix_fmt), "NAME", "pixel format (default: the nearest to the input's)",
     .affects = FRAMES},
    {"crf", OPTION_TEXT, AT(crf), "N", "the encoder's quality; lower is better", .affects = CONTAINER},
    {"encoder-option", OPTION_PAIRS, AT(encoder_options), "KEY=VALUE", "pass to the encoder; repeatable",
     .max = MAX_ENCODER_OPTIONS, .letter = 'e', .affects = CONTAINER},
    {"format", OPTION_TEXT, AT(format), "NAME", "container (default: by the output's name)", .letter = 'f',
     .affects = CONTAINER},
    {"mux-option", OPTION_PAIRS, AT(mux_options), "KEY=VALUE", "pass to the container's muxer; repeatable",
     .max = MAX_ENCODER_OPTIONS, .affects = CONTAINER},
    {"compare", OPTION_FLAG, AT(compare), NULL, "source and result side by side", .affects = FRAMES},
    {"labels", OPTION_CHOICE, AT(labels), "on|off",
     .help = "write BEFORE and AFTER on the halves of --compare"},
    {"overwrite", OPTION_FLAG, AT(overwrite), NULL, "replace an existing output", .letter = 'y'},
    {0},
};

static const Option checking_options[] = {
    {"strict", OPTION_FLAG, AT(strict), .help = "a damaged frame or a dropped stream is an error"},
    OPTIONS_FROM(exact_option, AT(exact)),
    {"hashes", OPTION_TEXT, AT(hashes), "FILE", .help = "write each frame's SHA-256"},
    {"capture", OPTION_TEXT, AT(capture), "DIR", .help = "write frames as fixtures; implies --exact"},
    {"capture-frames", OPTION_TEXT, AT(capture_frames), "LIST", .help = "like 0,10-12 (default: all)"},
    {"stats", OPTION_TEXT, AT(stats), "FILE", .help = "write counts and timings as JSON"},
    {0},
};

static const Option long_job_options[] = {
    {"out-dir", OPTION_TEXT, AT(out_dir), "DIR",
     .help = "filter each INPUT, a file or a tree, into this folder"},
    {"resume", OPTION_FLAG, AT(resume), .help = "keep checkpoints, and go on from the last one"},
    {"checkpoint", OPTION_FLOAT, AT(checkpoint_seconds), "SECONDS", "time between checkpoints", .max = 86400},
    {"plan", OPTION_TEXT, AT(plan), "FILE", .help = "a plan from nrtool split"},
    {"chunk", OPTION_INT, AT(chunk), "K", "the chunk of the plan to filter", .max = INT32_MAX},
    OPTIONS_FROM(queue_depth_option, AT(queue_depth)),
    {"hwdec", OPTION_TEXT, AT(hwdec), "auto|off|NAME", .help = "decode on a device, such as cuda or vaapi"},
    {0},
};

static bool check_combination(const JobSettings *settings, Error *error)
{
    const InputOptions *input = &settings->source.input;
    const bool has_chunk = settings->chunk != NOT_GIVEN;
    const struct {
        bool broken;
        const char *message;
    } rules[] = {
        {settings->exact && settings->chain.look.noise == NOISE_NATIVE,
         "--exact and --capture need portable noise: native noise differs between machines"},
        {settings->motion_in && settings->chain.look.history != HISTORY_MOTION,
         "--motion-in needs --history motion"},
        {input->motion_layer && settings->chain.look.history != HISTORY_MOTION,
         "--motion-layer needs --history motion"},
        {input->motion_layer && settings->motion_in, "--motion-layer and --motion-in exclude each other"},
        {input->motion_scale && !input->motion_layer, "--motion-scale needs --motion-layer"},
        {settings->capture_frames && !settings->capture, "--capture-frames needs --capture"},
        {settings->motion_in && !media_is_pattern(settings->motion_in),
         "--motion-in needs a name with a frame number, like mv/%04d.flo"},
        {settings->source.start_number != NOT_GIVEN && !settings->source.sequence && !settings->motion_in,
         "--start-number needs --sequence or --motion-in"},
        {has_chunk != (settings->plan != NULL), "--plan and --chunk need each other"},
        {has_chunk && (settings->source.input.start || settings->source.input.frames != NOT_GIVEN),
         "a plan says which frames to filter: leave out --start and --frames"},
        {has_chunk && (input->from || input->to),
         "a plan says which frames to filter: leave out --from and --to"},
        {has_chunk && settings->preroll, "--preroll is not for chunks: nrtool split has --overlap"},
        {input->motion_layer && input->graph,
         "--vf would not move the vectors of --motion-layer with the picture"},
        {has_chunk && *settings->mux_options, "--mux-option is for the joined file: give it to nrtool join"},
        {settings->out_dir && (has_chunk || settings->hashes || settings->capture),
         "--plan, --hashes and --capture are for one input, not for --out-dir"},
    };
    for (size_t index = 0; index < COUNT_OF(rules); index++)
        if (rules[index].broken)
            return FAIL_WITH(error, STATUS_USAGE, "%s", rules[index].message);
    const OutputOptions output = settings_output(settings);
    return chain_check(&settings->chain, "--", error) &&
           input_options_check(&settings->source.input, error) && output_options_check(&output, error) &&
           graphs_check(settings, has_chunk, error) && hwdec_check(settings->hwdec, error) &&
           (!settings->capture_frames || frame_list_check(settings->capture_frames, error));
}

static bool describe(const Syntax *syntax, const JobSettings *settings, unsigned affects, char *text,
                     Error *error)
{
    JobSettings defaults;
    settings_init(&defaults);
    FILE *file = fmemopen(text, OPTIONS_TEXT_SIZE, "w");
    if (!file)
        return FAIL_WITH(error, STATUS_NO_MEMORY, "out of memory");
    if (affects == FRAMES)
        chain_describe_earlier(file, &settings->chain);
    for (size_t index = 0; index < syntax->group_count; index++)
        options_describe(file, syntax->groups[index].options, settings, &defaults, affects);
    if (affects == FRAMES && settings->compare)
        fputs(" " LABELS_WORD, file); /* takes its room; settings_set_labels decides whether it stays */
    const bool fits = !fflush(file) && !ferror(file) && ftell(file) < OPTIONS_TEXT_SIZE - 1;
    fclose(file);
    return fits ||
           FAIL_WITH(error, STATUS_USAGE, "the options take more than %d bytes", OPTIONS_TEXT_SIZE - 2);
}

static bool parse(JobOptions *options, const char *usage, int argc, char **argv, Error *error)
{
    JobSettings *settings = &options->settings;
    settings_init(settings);
    const OptionGroup groups[] = {
        common_options(&options->common),          {"Look", look_rows, settings},
        {"History", history_rows, settings},       {"Input", source_options, settings},
        {"Output", output_options, settings},      {"Checking", checking_options, settings},
        {"Long jobs", long_job_options, settings},
    };
    const Syntax syntax = {"nrfilter", usage, groups, COUNT_OF(groups), 0, usage ? INT_MAX : 0};
    if (!options_parse(&syntax, argc, argv, &options->files, error))
        return false;
    if (options->files.answered)
        return true;

    settings->threads = options->common.compute.threads;
    settings->exact |= settings->capture != NULL;
    settings->strict |= settings->exact;
    if (!check_combination(settings, error) ||
        !describe(&syntax, settings, FRAMES, settings->frame_options, error) ||
        !describe(&syntax, settings, CONTAINER, settings->file_options, error))
        return false;
    settings_set_labels(settings, settings->labels);
    if (settings->motion_in || settings->source.input.motion_layer)
        settings->chain.look.history = HISTORY_GIVEN;
    return true;
}

bool job_options_parse(JobOptions *options, int argc, char **argv, Error *error)
{
    static const char usage[] = "nrfilter [OPTIONS] INPUT OUTPUT\n"
                                "       nrfilter [OPTIONS] --out-dir DIR INPUT...\n"
                                "Sends each frame of a video or picture through a neural network.\n"
                                "INPUT or OUTPUT may be - for a pipe.";
    if (!parse(options, usage, argc, argv, error))
        return false;
    const int count = options->files.count;
    if (options->files.answered || (options->settings.out_dir ? count > 0 : count == 2))
        return true;
    if (options->settings.out_dir)
        return FAIL_WITH(error, STATUS_USAGE, "--out-dir needs at least one INPUT");
    return FAIL_WITH(error, STATUS_USAGE, "%s",
                     count > 2 ? "too many files: give one INPUT and one OUTPUT, or use --out-dir"
                               : "give an INPUT and an OUTPUT; see --help");
}

bool job_options_parse_set(JobOptions *options, int count, char **words, Error *error)
{
    return parse(options, NULL, count, words, error);
}
