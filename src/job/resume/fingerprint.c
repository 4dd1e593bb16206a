#include "job/resume/fingerprint.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/hash.h>

#include "job/records.h"
#include "media/options.h"

typedef struct AVHashContext Digest;
typedef bool AddFile(Digest *digest, const char *path, const StopFlag *stop, Error *error);

static bool add_stamp(Digest *digest, const char *path, const StopFlag *stop, Error *error)
{
    struct stat status;
    if (stat(path, &status))
        return FAIL_FILE(error, path, errno);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "%s: not a regular file", path);
    const int64_t facts[] = {status.st_size, (int64_t)status.st_ino, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    av_hash_update(digest, (const uint8_t *)facts, sizeof facts);
    return stop_check(stop, error);
}

static bool add_content(Digest *digest, const char *path, const StopFlag *stop, Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_FILE(error, path, errno);
    uint8_t bytes[1 << 16];
    while (!feof(file) && !ferror(file) && !stop_asked(stop))
        av_hash_update(digest, bytes, fread(bytes, 1, sizeof bytes, file));
    const bool ok = ferror(file) ? FAIL_FILE(error, path, errno) : stop_check(stop, error);
    fclose(file);
    return ok;
}

static bool add_sequence(Digest *digest, const char *pattern, int64_t first_number, AddFile *add,
                         const StopFlag *stop, Error *error)
{
    for (int64_t number = first_number;; number++) {
        char name[PATH_MAX];
        if (!media_numbered_name(pattern, number, name, sizeof name, error))
            return false;
        if (number > first_number && access(name, F_OK))
            return true;
        if (!add(digest, name, stop, error))
            return false;
    }
}

/* MurmurHash3 keeps up with a disk, which SHA-256 does not, and accidents are all that it has to catch. */
static bool digest_input(const char *path, int64_t first_number, AddFile *add, const StopFlag *stop,
                         char hex[FINGERPRINT_HEX_SIZE], Error *error)
{
    Digest *digest = NULL;
    if (av_hash_alloc(&digest, "murmur3") < 0)
        return FAIL(error, "out of memory");
    av_hash_init(digest);
    const bool ok = first_number < 0 ? add(digest, path, stop, error)
                                     : add_sequence(digest, path, first_number, add, stop, error);
    av_hash_final_hex(digest, (uint8_t *)hex, FINGERPRINT_HEX_SIZE);
    av_hash_freep(&digest);
    return ok;
}

bool fingerprint_take(Fingerprint *print, const char *path, int64_t first_number, const StopFlag *stop,
                      Error *error)
{
    print->first_number = first_number;
    return digest_input(path, first_number, add_stamp, stop, print->stamp, error) &&
           digest_input(path, first_number, add_content, stop, print->content, error);
}

bool fingerprint_match(const Fingerprint *print, const char *path, const StopFlag *stop, Error *error)
{
    char hex[FINGERPRINT_HEX_SIZE];
    if (!digest_input(path, print->first_number, add_stamp, stop, hex, error))
        return false;
    if (!strcmp(hex, print->stamp))
        return true;
    return digest_input(path, print->first_number, add_content, stop, hex, error) &&
           (!strcmp(hex, print->content) ||
            FAIL(error, "the input differs: %s has changed, or is another file", path));
}

void fingerprint_add(JsonBuilder *builder, cJSON *parent, const Fingerprint *print)
{
    json_add_number(builder, parent, "input_first_number", (double)print->first_number);
    json_add_string(builder, parent, "input_content", print->content);
    json_add_string(builder, parent, "input_stamp", print->stamp);
}

bool fingerprint_read(const cJSON *object, Fingerprint *print, Error *error)
{
    return json_int64(object, "input_first_number", -1, INT_MAX, &print->first_number, error) &&
           hex_read(object, "input_content", print->content, FINGERPRINT_HEX_SIZE, error) &&
           hex_read(object, "input_stamp", print->stamp, FINGERPRINT_HEX_SIZE, error);
}
