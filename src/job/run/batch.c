#include "job/run/batch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"

/* A file that the batch reads or writes. One that is not there yet is known by its path. */
typedef struct {
    uint64_t device, inode;
    const char *path, *input;
    bool is_output;
} BatchFile;

static char *output_name(const JobSettings *settings, const char *input, Error *error)
{
    if (!strcmp(input, "-")) {
        error_set(error, STATUS_USAGE, "--out-dir needs inputs that have names, not -");
        return NULL;
    }
    const char *slash = strrchr(input, '/');
    const char *name = slash ? slash + 1 : input;
    const char *dot = strrchr(name, '.');
    char buffer[32];
    const char *extension =
        settings->format ? media_format_extension(settings->format, buffer, sizeof buffer) : NULL;
    const int kept = (int)(extension && dot && dot != name ? (size_t)(dot - name) : strlen(name));
    const char *directory = settings->out_dir;
    return memory_printf(error, "%s%s%.*s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/",
                         kept, name, extension ? "." : "", extension ? extension : "");
}

static BatchFile identify(const char *path, const char *input, bool is_output)
{
    struct stat status;
    const bool is_there = !stat(path, &status) && S_ISREG(status.st_mode);
    return (BatchFile){is_there ? status.st_dev : 0, is_there ? status.st_ino : 0, path, input, is_output};
}

static int compare_places(const BatchFile *a, const BatchFile *b)
{
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return a->inode ? 0 : strcmp(a->path, b->path);
}

/* The outputs of a place come first. */
static int compare_files(const void *first, const void *second)
{
    const BatchFile *a = first;
    const BatchFile *b = second;
    const int order = compare_places(a, b);
    return order ? order : b->is_output - a->is_output;
}

static bool check_neighbours(const BatchFile *a, const BatchFile *b, Error *error)
{
    if (!a->is_output || compare_places(a, b))
        return true;
    if (b->is_output)
        return FAIL(error, "%s and %s would both be written to %s", a->input, b->input, a->path);
    return FAIL(error, "%s: the output would overwrite the input %s", a->path, b->path);
}

static bool check_apart(char *const *inputs, char *const *outputs, size_t count, const char *stats,
                        Error *error)
{
    BatchFile *files = memory_new(2 * count + 1, sizeof *files, error);
    if (!files)
        return false;
    size_t used = 0;
    for (size_t place = 0; place < count; place++) {
        files[used++] = identify(inputs[place], inputs[place], false);
        files[used++] = identify(outputs[place], inputs[place], true);
    }
    if (stats)
        files[used++] = identify(stats, "--stats", true);
    qsort(files, used, sizeof *files, compare_files);
    bool ok = true;
    for (size_t place = 1; ok && place < used; place++)
        ok = check_neighbours(&files[place - 1], &files[place], error);
    free(files);
    return ok;
}

char **batch_outputs_new(const JobSettings *settings, char *const *inputs, size_t count, Error *error)
{
    char **outputs = (char **)memory_new(count + 1, sizeof *outputs, error);
    bool ok = outputs != NULL;
    for (size_t place = 0; ok && place < count; place++) {
        outputs[place] = output_name(settings, inputs[place], error);
        ok = outputs[place] != NULL;
    }
    if (ok && check_apart(inputs, outputs, count, settings->stats, error) &&
        file_make_directories(settings->out_dir, error))
        return outputs;
    batch_outputs_free(outputs);
    return NULL;
}

void batch_outputs_free(char **outputs)
{
    for (char **output = outputs; output && *output; output++)
        free(*output);
    free((void *)outputs);
}
