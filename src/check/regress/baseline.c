#include "check/regress/baseline.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r"

enum { BASELINE_VERSION = 1, MAX_BASELINE_BYTES = 1 << 30, FRAME_BATCH = 1024 };

static const char *const FACT_NAMES[FACT_COUNT] = {"video",         "picture",    "options", "model",
                                                   "frame-version", "arithmetic", "noise",   "tensors"};

void baseline_clear(Baseline *baseline)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        free(baseline->facts[fact]);
    for (size_t i = 0; i < baseline->frame_count; i++)
        free(baseline->frames[i].digests);
    free(baseline->frames);
    *baseline = (Baseline){0};
}

bool baseline_set_fact(Baseline *baseline, Fact fact, const char *text, Error *error)
{
    char *copy = memory_printf(error, "%s", text);
    if (!copy)
        return false;
    for (char *at = copy; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = '?';
    }
    free(baseline->facts[fact]);
    baseline->facts[fact] = copy;
    return true;
}

bool baseline_add_frame(Baseline *baseline, const BaselineFrame *frame, Error *error)
{
    if (baseline->frame_count % FRAME_BATCH == 0) {
        BaselineFrame *frames =
            memory_resize(baseline->frames, baseline->frame_count + FRAME_BATCH, sizeof *frames, error);
        if (!frames)
            return false;
        baseline->frames = frames;
    }
    BaselineFrame *copy = &baseline->frames[baseline->frame_count++];
    *copy = *frame;
    copy->digests = memory_printf(error, "%s", frame->digests);
    return copy->digests != NULL;
}

static void print_baseline(FILE *file, const Baseline *baseline)
{
    fprintf(file, "%s %d\n", BASELINE_FORMAT, BASELINE_VERSION);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        fprintf(file, "%s%s%s\n", FACT_NAMES[fact], *baseline->facts[fact] ? " " : "", baseline->facts[fact]);
    fputs("# index, pts, SHA-256 of the result, digest of the source, digests of the tensors\n", file);
    for (size_t i = 0; i < baseline->frame_count; i++) {
        const BaselineFrame *frame = &baseline->frames[i];
        fprintf(file, "%" PRId64 " %" PRId64 " %s %s%s%s\n", frame->index, frame->pts, frame->result,
                frame->source, *frame->digests ? " " : "", frame->digests);
    }
    fprintf(file, "frames %zu\n", baseline->frame_count);
}

bool baseline_save(const Baseline *baseline, OutputFile *file, Error *error)
{
    print_baseline(file->stream, baseline);
    if (ftell(file->stream) > MAX_BASELINE_BYTES)
        return FAIL(error, "%s: it would pass the limit of 1 GiB; use --frames, or no digests", file->name);
    return output_file_commit(file, error);
}

static bool frames_equal(const BaselineFrame *a, const BaselineFrame *b)
{
    return a->index == b->index && a->pts == b->pts && !strcmp(a->result, b->result) &&
           !strcmp(a->source, b->source) && !strcmp(a->digests, b->digests);
}

bool baseline_equal(const Baseline *a, const Baseline *b)
{
    bool is_equal = a->frame_count == b->frame_count;
    for (int fact = 0; is_equal && fact < FACT_COUNT; fact++)
        is_equal = !strcmp(a->facts[fact], b->facts[fact]);
    for (size_t i = 0; is_equal && i < a->frame_count; i++)
        is_equal = frames_equal(&a->frames[i], &b->frames[i]);
    return is_equal;
}

/* Cuts the first word off `*rest`. */
static char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

static bool parse_integer(const char *word, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(word, &end, 10);
    return end != word && !*end && !errno;
}

static bool take_hex(char **rest, char *hex, size_t digits)
{
    const char *word = take_word(rest);
    if (strlen(word) != digits || strspn(word, "0123456789abcdef") != digits)
        return false;
    memcpy(hex, word, digits + 1);
    return true;
}

static size_t count_words(const char *text)
{
    size_t count = *text != '\0';
    for (; *text; text++)
        count += *text == ' ';
    return count;
}

static bool parse_frame(Baseline *baseline, const char *index, char *rest, Error *error)
{
    BaselineFrame frame = {0};
    if (!parse_integer(index, &frame.index) || !parse_integer(take_word(&rest), &frame.pts) ||
        !take_hex(&rest, frame.result, SHA256_HEX_SIZE - 1) ||
        !take_hex(&rest, frame.source, BASELINE_DIGITS))
        return FAIL(error, "expected a frame's index, its pts and two hashes");
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (!baseline->facts[fact])
            return FAIL(error, "\"%s\" must come before the frames", FACT_NAMES[fact]);
    }
    const size_t count = count_words(baseline->facts[FACT_TENSORS]);
    if (strlen(rest) + (count > 0) != count * BASELINE_STRIDE)
        return FAIL(error, "expected the digests of %zu tensors", count);
    frame.digests = rest;
    return baseline_add_frame(baseline, &frame, error);
}

static bool parse_format(const char *word, const char *rest, Error *error)
{
    int64_t version = 0;
    if (strcmp(word, BASELINE_FORMAT) != 0 || !parse_integer(rest, &version) || version < 1)
        return FAIL(error, "not a baseline: it must begin with \"%s %d\"", BASELINE_FORMAT, BASELINE_VERSION);
    return version <= BASELINE_VERSION ||
           FAIL(error, "this is %s version %" PRId64 ", and this release reads up to version %d",
                BASELINE_FORMAT, version, BASELINE_VERSION);
}

typedef enum { BEFORE_FORMAT, IN_BODY, AFTER_COUNT } BaselinePlace;

static bool parse_line(Baseline *baseline, char *rest, BaselinePlace *place, Error *error)
{
    for (size_t length = strlen(rest); length && strchr(BLANKS, rest[length - 1]);)
        rest[--length] = '\0';
    const char *word = take_word(&rest);
    if (!*word || *word == '#')
        return true;
    if (*place == AFTER_COUNT)
        return FAIL(error, "more follows the count of frames");
    if (*place == BEFORE_FORMAT) {
        *place = IN_BODY;
        return parse_format(word, rest, error);
    }
    if (!strcmp(word, "frames")) {
        int64_t count = 0;
        *place = AFTER_COUNT;
        return (parse_integer(rest, &count) && count > 0 && (size_t)count == baseline->frame_count) ||
               FAIL(error, "the count is wrong: %zu frames are listed", baseline->frame_count);
    }
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (!strcmp(word, FACT_NAMES[fact]))
            return baseline->facts[fact] ? FAIL(error, "\"%s\" is given twice", word)
                                         : baseline_set_fact(baseline, (Fact)fact, rest, error);
    }
    return parse_frame(baseline, word, rest, error);
}

static bool parse_text(Baseline *baseline, char *text, const char *path, Error *error)
{
    BaselinePlace place = BEFORE_FORMAT;
    if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        text += strlen(BYTE_ORDER_MARK);
    for (int line = 1; text; line++) {
        if (!parse_line(baseline, strsep(&text, "\n"), &place, error)) {
            error_prefix(error, "%s: line %d", path, line);
            return false;
        }
    }
    return place == AFTER_COUNT || FAIL(error, "%s: it is cut short: the count of frames is missing", path);
}

bool baseline_load(Baseline *baseline, const char *path, Error *error)
{
    char *text = file_read(path, MAX_BASELINE_BYTES, NULL, error);
    const bool ok = text && parse_text(baseline, text, path, error);
    free(text);
    return ok;
}
