#include "job/resume/receipt.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "job/resume/companion.h"

#define RECEIPT_FORMAT "nrfilter-receipt"
#define ATTRIBUTE "user." RECEIPT_FORMAT

enum { RECEIPT_VERSION = 1, MAX_RECEIPT_BYTES = 1 << 16 };

/* `target` is where the output's links lead. */
static char *hidden_file_name(const char *target, Error *error)
{
    return companion_path(target, ".", "." RECEIPT_FORMAT, error);
}

static bool stamp_output(const char *path, int64_t *bytes, Fingerprint *print, Error *error)
{
    struct stat status;
    if (stat(path, &status))
        return FAIL_FILE(error, path, errno);
    *bytes = status.st_size;
    snprintf(print->stamp, sizeof print->stamp, "%016" PRIx64 "%016" PRIx64, (uint64_t)status.st_mtim.tv_sec,
             (uint64_t)status.st_mtim.tv_nsec);
    return true;
}

static bool sum_output(const char *path, Fingerprint *print, const StopFlag *stop, Error *error)
{
    return fingerprint_take_content(print, &(PathList){(char **)&path, .count = 1}, stop, error);
}

static bool write_hidden_file(const JsonBuilder *json, const char *target, Error *error)
{
    char *path = hidden_file_name(target, error);
    OutputFile *hidden = path ? side_file_open(path, JSON_SIGNATURE(RECEIPT_FORMAT), false, error) : NULL;
    const bool ok = hidden && json_write(json, hidden, error) && output_file_commit(hidden, error);
    output_file_close(hidden);
    free(path);
    return ok;
}

static bool store(const JsonBuilder *json, bool is_resumable, const OutputFile *file, Error *error)
{
    char *text = json_to_line(json, error);
    if (!text)
        return false;
    const bool is_attached = !fsetxattr(file->fd, ATTRIBUTE, text, strlen(text), 0);
    free(text);
    if (is_attached)
        return true;
    /* An earlier output's hidden file must not vouch for this one, which may have its size and its time. */
    char *path = hidden_file_name(file->target, error);
    const bool ok =
        path && ((!is_resumable && access(path, F_OK)) || write_hidden_file(json, file->target, error));
    free(path);
    return ok;
}

static JsonBuilder build(const Origin *origin, bool had_losses, int64_t bytes, const Fingerprint *output)
{
    JsonBuilder json = json_begin(RECEIPT_FORMAT, RECEIPT_VERSION);
    origin_add(&json, json.root, origin);
    json_add_bool(&json, json.root, "had_losses", had_losses);
    json_add_number(&json, json.root, "output_bytes", (double)bytes);
    fingerprint_add(&json, json.root, "output", output);
    return json;
}

bool receipt_write_for_pictures(const Origin *origin, bool had_losses, const char *pattern,
                                const InputPrint *pictures, Error *error)
{
    JsonBuilder json = build(origin, had_losses, (int64_t)pictures->bytes, &pictures->own);
    const bool ok = write_hidden_file(&json, pattern, error);
    json_discard(&json);
    return ok;
}

bool receipt_attach(const Origin *origin, bool had_losses, bool is_resumable, OutputFile *file,
                    const StopFlag *stop, Error *error)
{
    int64_t bytes = 0;
    Fingerprint output = {0};
    if (!output_file_flush(file, error) || !stamp_output(file->temporary, &bytes, &output, error))
        return false;
    /* A file may be ours to write, and yet not to read. */
    const bool is_summed = (is_resumable || bytes <= QUICKLY_SUMMED_BYTES) && !access(file->temporary, R_OK);
    if (is_summed && !sum_output(file->temporary, &output, stop, error))
        return false;
    JsonBuilder json = build(origin, had_losses, bytes, &output);
    const bool ok = store(&json, is_resumable, file, error);
    json_discard(&json);
    return ok;
}

bool receipt_parse(Receipt *receipt, const char *text, size_t size, Error *error)
{
    const cJSON *root = receipt->tree = json_parse(text, size, "its receipt", error);
    if (!root)
        return false;
    if (json_check_format(root, RECEIPT_FORMAT, RECEIPT_VERSION, error) &&
        origin_read(root, false, &receipt->origin, error) &&
        json_bool(root, "had_losses", &receipt->had_losses, error) &&
        json_int64(root, "output_bytes", 0, JSON_MAX_INTEGER, &receipt->output_bytes, error) &&
        fingerprint_read(root, "output", &receipt->output, error))
        return true;
    error_prefix(error, "its receipt");
    return false;
}

static bool load_hidden_file(Receipt *receipt, const char *output, Error *error)
{
    char *target = path_follow_links(output, error);
    char *path = target ? hidden_file_name(target, error) : NULL;
    bool ok = path != NULL;
    if (ok && !access(path, F_OK)) {
        size_t size = 0;
        char *text = file_read(path, MAX_RECEIPT_BYTES, &size, error);
        ok = text && receipt_parse(receipt, text, size, error);
        free(text);
    }
    free(path);
    free(target);
    return ok;
}

bool receipt_load(Receipt *receipt, const char *output, Error *error)
{
    char *text = memory_new(MAX_RECEIPT_BYTES + 1, 1, error);
    if (!text)
        return false;
    const ssize_t size = getxattr(output, ATTRIBUTE, text, MAX_RECEIPT_BYTES);
    const bool ok = size < 0 ? load_hidden_file(receipt, output, error)
                             : receipt_parse(receipt, text, (size_t)size, error);
    free(text);
    return ok;
}

void receipt_clear(Receipt *receipt)
{
    cJSON_Delete(receipt->tree);
    *receipt = (Receipt){0};
}

bool receipt_compare_output(const Receipt *receipt, const char *output, const StopFlag *stop,
                            Likeness *likeness, Error *error)
{
    int64_t bytes = 0;
    Fingerprint now = {0};
    if (!stamp_output(output, &bytes, &now, error))
        return false;
    *likeness = strcmp(now.stamp, receipt->output.stamp) ? FILES_UNSURE : FILES_SAME;
    if (bytes != receipt->output_bytes) {
        *likeness = FILES_CHANGED;
    } else if (*receipt->output.content && (*likeness == FILES_UNSURE || bytes <= QUICKLY_SUMMED_BYTES)) {
        if (!sum_output(output, &now, stop, error))
            return false;
        *likeness = strcmp(now.content, receipt->output.content) ? FILES_CHANGED : FILES_SAME;
    }
    return true;
}
