/* Nettle uses the processor's SHA instructions. That matters, since each start hashes the whole model. */
#include "base/sha256.h"

#include <stdlib.h>

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

#include "base/memory.h"

struct Sha256 {
    struct sha256_ctx context;
};

Sha256 *sha256_open(Error *error)
{
    Sha256 *hash = memory_new(1, sizeof *hash, error);
    if (hash)
        sha256_init(&hash->context);
    return hash;
}

void sha256_close(Sha256 *hash)
{
    free(hash);
}

void sha256_add(Sha256 *hash, const void *bytes, size_t size)
{
    sha256_update(&hash->context, size, bytes);
}

void sha256_finish(Sha256 *hash, char hex[SHA256_HEX_SIZE])
{
    uint8_t digest[SHA256_DIGEST_SIZE];
#if NETTLE_VERSION_MAJOR < 4
    sha256_digest(&hash->context, sizeof digest, digest);
#else
    sha256_digest(&hash->context, digest);
#endif
    base16_encode_update(hex, sizeof digest, digest);
    hex[SHA256_HEX_SIZE - 1] = '\0';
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
