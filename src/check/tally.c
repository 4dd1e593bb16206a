#include "check/tally.h"

#include <stdlib.h>
#include <string.h>

bool tally_add(Tally *tally, const StoredTensor *stored, const void *samples, Error *error)
{
    void *reference = stored_tensor_read(stored, error);
    if (!reference)
        return false;
    const Comparison comparison = samples_compare(&stored->shape, reference, samples);
    free(reference);
    comparison_print(tally->file, stored->name, &comparison);
    tally->counts[comparison.verdict]++;
    if (comparison.verdict > VERDICT_ONE_CODE && !*tally->first_name) {
        memcpy(tally->first_name, stored->name, sizeof tally->first_name);
        tally->first = comparison;
    }
    return true;
}

bool tally_finish(const Tally *tally, Error *error)
{
    const char *joint = *tally->first_name ? "FAIL: " : "PASS: ";
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (tally->counts[verdict]) {
            fprintf(tally->file, "%s%d %s", joint, tally->counts[verdict], verdict_name((Verdict)verdict));
            joint = ", ";
        }
    }
    fputc('\n', tally->file);
    fflush(tally->file);
    if (!*tally->first_name)
        return true;
    char place[COMPARISON_TEXT_SIZE];
    comparison_describe(&tally->first, tally->labels, place);
    return FAIL(error, "first difference: %s at %s", tally->first_name, place);
}
