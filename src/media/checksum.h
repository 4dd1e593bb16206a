/*
 * The checksum by which inputs and stored pieces are known. It is MurmurHash3, which keeps up with a disk
 * where SHA-256 does not; accidents are all that it has to catch.
 */
#ifndef NR_MEDIA_CHECKSUM_H
#define NR_MEDIA_CHECKSUM_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { CHECKSUM_DIGITS = 32, CHECKSUM_HEX_SIZE = CHECKSUM_DIGITS + 1 };

#define WHOLE_FILE UINT64_MAX

typedef struct Checksum Checksum;

Checksum *checksum_open(Error *error);
void checksum_close(Checksum *checksum);

void checksum_add(Checksum *checksum, const void *bytes, size_t size);

/* Adds the file's first `size` bytes, or all that it has. Fails as soon as `*stop` is set; `stop` may be
 * NULL. */
bool checksum_add_file(Checksum *checksum, const char *path, uint64_t size, const atomic_int *stop,
                       Error *error);

/* Gives the sum of all that was added, and starts again from nothing. */
void checksum_finish(Checksum *checksum, char hex[CHECKSUM_HEX_SIZE]);

#endif
