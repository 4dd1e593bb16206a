#include "job/run/batch.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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

char **batch_outputs_new(const JobSettings *settings, char *const *inputs, size_t count, Error *error)
{
    char **outputs = (char **)memory_new(count + 1, sizeof *outputs, error);
    bool ok = outputs != NULL;
    for (size_t place = 0; ok && place < count; place++) {
        outputs[place] = output_name(settings, inputs[place], error);
        ok = outputs[place] != NULL;
    }
    if (ok)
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
