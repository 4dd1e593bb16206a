#include "media/checksum.h"

#include <errno.h>

#include <libavutil/hash.h>

#include "base/file.h"

Checksum *checksum_open(Error *error)
{
    Checksum *checksum = NULL;
    if (av_hash_alloc(&checksum, "murmur3") < 0) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    av_hash_init(checksum);
    return checksum;
}

void checksum_close(Checksum *checksum)
{
    av_hash_freep(&checksum);
}

void checksum_add(Checksum *checksum, const void *bytes, size_t size)
{
    av_hash_update(checksum, bytes, size);
}

bool checksum_add_file(Checksum *checksum, const char *path, uint64_t size, const atomic_int *stop,
                       Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_FILE(error, path, errno);
    bool ok = true;
    while (ok && size && !feof(file)) {
        uint8_t bytes[1 << 16];
        const size_t count = fread(bytes, 1, size < sizeof bytes ? (size_t)size : sizeof bytes, file);
        if (ferror(file))
            ok = FAIL_FILE(error, path, errno);
        else if (stop && atomic_load(stop))
            ok = FAIL_FILE(error, path, EINTR);
        checksum_add(checksum, bytes, count);
        size -= count;
    }
    fclose(file);
    return ok;
}

void checksum_finish(Checksum *checksum, char hex[CHECKSUM_HEX_SIZE])
{
    av_hash_final_hex(checksum, (uint8_t *)hex, CHECKSUM_HEX_SIZE);
    av_hash_init(checksum);
}
