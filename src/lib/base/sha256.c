#include "base/sha256.h"

#include <stdlib.h>

#include <sha2.h>

#include "base/memory.h"

struct Sha256 {
    SHA2_CTX context;
};

Sha256 *sha256_open(Error *error)
{
    Sha256 *hash = memory_new(1, sizeof *hash, error);
    if (hash)
        SHA256Init(&hash->context);
    return hash;
}

void sha256_close(Sha256 *hash)
{
    free(hash);
}

void sha256_add(Sha256 *hash, const void *bytes, size_t size)
{
    SHA256Update(&hash->context, bytes, size);
}

void sha256_finish(Sha256 *hash, char hex[SHA256_HEX_SIZE])
{
    SHA256End(&hash->context, hex);
    SHA256Init(&hash->context);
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
