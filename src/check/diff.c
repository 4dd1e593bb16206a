#include "check/diff.h"

#include <stdlib.h>

#include "base/memory.h"
#include "check/tally.h"

static void warn_of_origins(const Fixture *a, const Fixture *b, const Log *log)
{
    static const char *const keys[] = {"model", "options", "noise", "frameVersion", "frame"};
    if (a->arithmetic != b->arithmetic)
        log_print(log, LOG_WARNING, "the fixtures differ in \"arithmetic\"");
    for (size_t i = 0; a->capture && b->capture && i < COUNT_OF(keys); i++) {
        if (!cJSON_Compare(cJSON_GetObjectItemCaseSensitive(a->capture, keys[i]),
                           cJSON_GetObjectItemCaseSensitive(b->capture, keys[i]), true))
            log_print(log, LOG_WARNING, "the captures differ in \"%s\"", keys[i]);
    }
}

const StoredTensor *diff_counterpart(const StoredTensor *tensor, const Fixture *other, Error *error)
{
    const StoredTensor *found = fixture_find(other, tensor->name);
    if (found && shape_equal(&tensor->shape, &found->shape))
        return found;
    error_set(error, STATUS_FAILED, found ? "%s: its %s has another shape or type" : "%s: it has no %s",
              other->directory, tensor->name);
    return NULL;
}

static void print_unmatched(const Fixture *fixture, const Fixture *other, const char *label, FILE *file)
{
    for (int i = 0; i < fixture->tensor_count; i++) {
        if (!fixture_find(other, fixture->tensors[i].name))
            fprintf(file, "%-17s only in the %s\n", fixture->tensors[i].name, label);
    }
}

bool diff_run(const Fixture *a, const Fixture *b, FILE *file, const Log *log, Error *error)
{
    const Size first = a->geometry.picture;
    const Size second = b->geometry.picture;
    if (first.width != second.width || first.height != second.height) {
        return FAIL(error, "%s is of a %dx%d picture, but %s of a %dx%d one", a->directory, first.width,
                    first.height, b->directory, second.width, second.height);
    }
    warn_of_origins(a, b, log);
    Tally tally = {.file = file, .labels = {"first", "second"}};
    int shared = 0;
    for (int i = 0; i < a->tensor_count; i++) {
        if (!fixture_find(b, a->tensors[i].name))
            continue;
        const StoredTensor *other = diff_counterpart(&a->tensors[i], b, error);
        void *samples = other ? stored_tensor_read(other, error) : NULL;
        const bool ok = samples && tally_add(&tally, &a->tensors[i], samples, error);
        free(samples);
        if (!ok)
            return false;
        shared++;
    }
    print_unmatched(a, b, tally.labels[0], file);
    print_unmatched(b, a, tally.labels[1], file);
    return shared ? tally_finish(&tally, error)
                  : FAIL(error, "%s and %s have no tensor in common", a->directory, b->directory);
}
