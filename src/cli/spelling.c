#include "cli/spelling.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "media/options.h"

enum { LONGEST_NAME = 40 };

typedef struct {
    const char *names;  /* without the dash, as a pattern for fnmatch with FNM_EXTMATCH */
    const char *option; /* which the command must have for the advice to hold; NULL if it holds for all */
    const char *advice;
} Habit;

/* The first that fits counts. */
static const Habit ffmpeg_habits[] = {
    {"i", NULL, "leave it out, and give the input before the output"},
    {"@(@(c|codec):[as]*|[as]codec|b:a*|a[bcfqr]|filter:a*|q:a*|[asd]n|map|map_metadata|map_chapters|"
     "metadata*)",
     "format",
     "sound, subtitles, chapters and tags are kept as they are; change them with ffmpeg afterwards"},
    {"@(@(c|codec):*|vcodec)", "codec", "write -c NAME"},
    {"@(vf|filter|filter:*|filter_complex|lavfi)", "vf",
     "write --vf GRAPH, or --post-vf GRAPH for after the network"},
    {"ss", "from", "write --from TIME"},
    {"to", "to", "write --to TIME"},
    {"sseof", "from", "write --from TIME, which counts from the start"},
    {"t", "to", "write --to TIME with the time of the end, or --frames N"},
    {"@(vframes|frames:*)", "frames", "write --frames N"},
    {"@(s|s:*|video_size)", "vf", "write --vf scale=W:H, or --raw WxH:PIXFMT for headerless input"},
    {"@(r|r:*)", "vf", "write --vf fps=RATE, or --fps RATE for an input that has no rate"},
    {"aspect?(:*)", "post-vf", "write --post-vf setdar=16/9"},
    {"framerate", "fps", "write --fps RATE"},
    {"@(pix_fmt*|pixel_format)", "pix-fmt", "write --pix-fmt NAME"},
    {"crf:*", "crf", "write --crf N"},
    {"start_number", "start-number", "write --sequence --start-number N"},
    {"pattern_type", "sequence", "write --sequence, and a name like f%04d.png"},
    {"@(preset|tune|profile|level|b|g|bf|qp|cq|rc|maxrate|minrate|bufsize|cpu-used|x26[45]-params|svtav1-"
     "params)?(:*)",
     "encoder-option", "write -e KEY=VALUE, such as -e preset=slow or -e b=8M"},
    {"@(q:*|qscale*)", "encoder-option", "write -e q=N"},
    {"@(movflags|fflags|brand|muxrate|flvflags|mpegts_*|video_track_timescale)", "mux-option",
     "write --mux-option KEY=VALUE, such as --mux-option movflags=faststart"},
    {"@(colorspace|color_range|color_trc|color_primaries)", "in-matrix",
     "colour tags are kept; --in-matrix, --in-range, --in-transfer and --in-primaries correct them"},
    {"hwaccel*", "hwdec", "write --hwdec NAME"},
    {"@(loglevel|nostats)", NULL, "write -q for errors only, or -v for more detail"},
    {"@(hide_banner|nostdin|n|vsync|fps_mode*)", NULL, "leave it out"},
};

/* What other programs call it. */
static const Habit synonyms[] = {
    {"@(input|output|in|out|o)", "format", "give the input and the output without an option"},
    {"@(output-dir|output-folder|outdir|recursive|batch)", "out-dir",
     "write --out-dir DIR, which also takes folders"},
    {"@(strength|amount)", "intensity", "write --intensity X"},
    {"quality", "crf", "write --crf N"},
    {"encoder", "codec", "write --codec NAME"},
    {"@(force|yes)", "overwrite", "write -y"},
    {"@(seek|start-time)", "from", "write --from TIME"},
    {"@(end|duration)", "to", "write --to TIME"},
    {"@(deinterlace|deint)", "vf", "write --vf bwdif"},
    {"crop", "vf", "write --vf crop=W:H"},
    {"@(scale|resize|size|width|height)", "post-vf",
     "write --post-vf scale=W:H, or --vf scale=W:H for before the network"},
    {"@(pre-vf|filters)", "vf", "write --vf GRAPH"},
    {"gpu", "device", "write --device N"},
};

static bool is_known(const struct option *known, const char *name)
{
    while (known->name && strcmp(known->name, name) != 0)
        known++;
    return known->name != NULL;
}

/* Whether `letters` is just one, and an option of the command's own. */
static bool has_letter(const struct option *known, const char *letters)
{
    while (known->name && known->val != letters[0])
        known++;
    return known->name && !letters[1];
}

static const Habit *find_habit(const Habit *habits, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!fnmatch(habits[i].names, name, FNM_EXTMATCH))
            return &habits[i];
    return NULL;
}

/* The word without its dashes and its value. */
static void take_name(const char *word, char name[LONGEST_NAME])
{
    word += strspn(word, "-");
    snprintf(name, LONGEST_NAME, "%.*s", (int)strcspn(word, "="), word);
}

static bool check_habits(const char *word, const char *name, const struct option *known, Error *error)
{
    const Habit *habit = find_habit(ffmpeg_habits, COUNT_OF(ffmpeg_habits), name);
    if (habit)
        return FAIL_WITH(error, STATUS_USAGE, "'%s' is FFmpeg's option; %s", word,
                         !habit->option || is_known(known, habit->option)
                             ? habit->advice
                             : "this command has nothing like it");
    habit = find_habit(synonyms, COUNT_OF(synonyms), name);
    return !habit || !is_known(known, habit->option) ||
           FAIL_WITH(error, STATUS_USAGE, "unknown option '%s'; %s", word, habit->advice);
}

/* Web pages and word processors turn hyphens into U+2010 to U+2015, or into the minus sign. */
static const char *skip_dashes(const char *word)
{
    while (*word == '-' || !strncmp(word, "\u2212", 3) ||
           (strncmp(word, "\u2010", 3) >= 0 && strncmp(word, "\u2015", 3) <= 0))
        word += *word == '-' ? 1 : 3;
    return word;
}

/* An option with such a dash would be taken for a file, and a batch would run without it. */
static bool check_dashes(const char *word, const struct option *known, Error *error)
{
    const char *rest = skip_dashes(word);
    char name[LONGEST_NAME];
    take_name(rest, name);
    if (rest == word + strspn(word, "-") || !access(word, F_OK) ||
        !(is_known(known, name) || has_letter(known, name)))
        return true;
    return FAIL_WITH(error, STATUS_USAGE, "'%s' has a typographic dash; write %s%s", word,
                     is_known(known, name) ? "--" : "-", rest);
}

bool spelling_check_word(const char *word, const char *next, const struct option *known, Error *error)
{
    if (!check_dashes(word, known, error))
        return false;
    if (word[0] != '-' || word[1] == '-' || !word[1] || !strcmp(word, "-help"))
        return true;
    /* -vf mp4 is also -v -f mp4, which keeps that meaning. */
    if (next && !strcmp(word, "-vf") && is_known(known, "format") &&
        output_options_check(&(OutputOptions){.format = next}, &(Error){0}))
        return true;
    if (next && !strcmp(word, "-v") && access(next, F_OK) &&
        !fnmatch("@(quiet|panic|fatal|error|warning|info|verbose|debug)", next, FNM_EXTMATCH))
        return check_habits(word, "loglevel", known, error);
    char name[LONGEST_NAME];
    take_name(word, name);
    if (is_known(known, name))
        return FAIL_WITH(error, STATUS_USAGE, "'%s' needs two dashes: write -%s", word, word);
    return has_letter(known, word + 1) || check_habits(word, word + 1, known, error);
}

/* A shell keeps the return as part of the word, where it would end up in the name of a new file. */
bool spelling_check_line_ends(int argc, char **argv, Error *error)
{
    for (int i = 1; i < argc; i++) {
        const size_t length = strlen(argv[i]);
        if (length && argv[i][length - 1] == '\r' && access(argv[i], F_OK))
            return FAIL_WITH(error, STATUS_USAGE,
                             "'%.*s' is followed by a carriage return; save the script or list that it "
                             "comes from with Unix line ends",
                             (int)length - 1, argv[i]);
    }
    return true;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

/* How many letters must be added, removed, replaced or swapped with a neighbour to turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_NAME][LONGEST_NAME] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (fold(a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void misspelling_offer(Misspelling *misspelling, const char *right, size_t length)
{
    if (misspelling->length >= LONGEST_NAME || length >= LONGEST_NAME)
        return;
    const size_t distance = edit_distance(misspelling->word, misspelling->length, right, length);
    /* One slip, and one more for every five letters. */
    if (distance > 1 + misspelling->length / 5 || distance >= misspelling->length ||
        (misspelling->nearest && distance >= misspelling->distance))
        return;
    misspelling->nearest = right;
    misspelling->distance = distance;
}

bool spelling_refuse_option(const char *word, const struct option *known, Error *error)
{
    if (strstr(word, "\u00a0"))
        return FAIL_WITH(error, STATUS_USAGE, "'%s' has a no-break space; type an ordinary one", word);
    char name[LONGEST_NAME];
    take_name(word, name);
    if (!check_habits(word, name, known, error))
        return false;
    char begun[256] = "";
    Misspelling misspelling = {.word = name, .length = strlen(name)};
    for (; known->name; known++) {
        if (*name && !strncmp(known->name, name, strlen(name)))
            snprintf(begun + strlen(begun), sizeof begun - strlen(begun), "%s--%s", *begun ? ", " : "",
                     known->name);
        misspelling_offer(&misspelling, known->name, strlen(known->name));
    }
    if (*begun)
        return FAIL_WITH(error, STATUS_USAGE, "ambiguous option '%s'; it could be %s", word, begun);
    if (misspelling.nearest)
        return FAIL_WITH(error, STATUS_USAGE, "unknown option '%s'; did you mean --%s?", word,
                         misspelling.nearest);
    return FAIL_WITH(error, STATUS_USAGE, "unknown option '%s'; --help lists them", word);
}
