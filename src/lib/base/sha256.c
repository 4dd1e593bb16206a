#include "base/sha256.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <libavutil/sha.h>

#include "base/file.h"
#include "base/memory.h"

enum { HASH_BITS = 256, READ_SIZE = 1 << 16 };

Sha256 *sha256_open(Error *error)
{
    struct AVSHA *state = memory_new(1, (size_t)av_sha_size, error);
    if (state)
        av_sha_init(state, HASH_BITS);
    return (Sha256 *)state;
}

void sha256_close(Sha256 *hash)
{
    free(hash);
}

void sha256_add(Sha256 *hash, const void *bytes, size_t size)
{
    if (size)
        av_sha_update((struct AVSHA *)hash, bytes, size);
}

void sha256_finish(Sha256 *hash, char hex[SHA256_HEX_SIZE])
{
    uint8_t digest[HASH_BITS / 8];
    av_sha_final((struct AVSHA *)hash, digest);
    av_sha_init((struct AVSHA *)hash, HASH_BITS);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(hex + 2 * i, 3, "%02x", digest[i]);
}

bool sha256_bytes(const void *bytes, size_t size, char hex[SHA256_HEX_SIZE], Error *error)
{
    Sha256 *hash = sha256_open(error);
    if (!hash)
        return false;
    sha256_add(hash, bytes, size);
    sha256_finish(hash, hex);
    sha256_close(hash);
    return true;
}

static bool add_file(Sha256 *hash, const char *path, Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_FILE(error, path, errno);
    uint8_t piece[READ_SIZE];
    while (!feof(file) && !ferror(file))
        sha256_add(hash, piece, fread(piece, 1, sizeof piece, file));
    const bool ok = !ferror(file) || FAIL_FILE(error, path, errno);
    fclose(file);
    return ok;
}

bool sha256_file(const char *path, char hex[SHA256_HEX_SIZE], Error *error)
{
    uint64_t size = 0;
    Sha256 *hash = file_size(path, &size, error) ? sha256_open(error) : NULL;
    const bool ok = hash && add_file(hash, path, error);
    if (ok)
        sha256_finish(hash, hex);
    sha256_close(hash);
    return ok;
}
