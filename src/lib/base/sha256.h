/* SHA-256, as lower-case hex. */
#ifndef NR_BASE_SHA256_H
#define NR_BASE_SHA256_H

#include <stddef.h>

#include "base/error.h"

enum { SHA256_HEX_SIZE = 65 };

/* One thread at a time. */
typedef struct Sha256 Sha256;

Sha256 *sha256_open(Error *error);
void sha256_close(Sha256 *hash);
void sha256_add(Sha256 *hash, const void *bytes, size_t size);

/* Leaves `hash` ready for another message. */
void sha256_finish(Sha256 *hash, char hex[SHA256_HEX_SIZE]);

bool sha256_bytes(const void *bytes, size_t size, char hex[SHA256_HEX_SIZE], Error *error);

#endif
