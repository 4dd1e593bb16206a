#include "job/resume/origin.h"

#include <string.h>

void origin_add(JsonBuilder *json, cJSON *object, const Origin *origin)
{
    identity_add(json, object, &origin->identity);
    input_print_add(json, object, &origin->input);
    json_add_string(json, object, "part", origin->part);
    file_series_add(json, object, "motion_files", &origin->motion);
}

bool origin_read(const cJSON *object, bool needs_content, Origin *origin, Error *error)
{
    return identity_read(object, &origin->identity, error) &&
           input_print_read(object, needs_content, &origin->input, error) &&
           json_string(object, "part", &origin->part, error) &&
           file_series_read(object, "motion_files", &origin->motion, error);
}

bool origin_match(const Origin *before, const Origin *now, Error *error)
{
    if (strcmp(before->part, now->part) != 0)
        return FAIL(error, "--plan and --chunk differ: %s before, %s now", before->part, now->part);
    return identity_match(&before->identity, &now->identity, error);
}

bool motion_files_check(FileSeries *motion, const char *pattern, const StopFlag *stop, Error *error)
{
    if (!pattern || file_series_check(motion, pattern, false, stop, error))
        return true;
    error_prefix(error, "the --motion-in files differ");
    return false;
}
