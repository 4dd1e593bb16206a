#include "job/resume/companion.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/sha256.h"

/* With a suffix, these fit the 143 bytes of an eCryptfs home folder. */
enum { KEPT_BYTES = 64, HASH_DIGITS = 16 };

/* Some file systems refuse a name that has only a part of a UTF-8 character. */
static int kept_bytes(const char *name)
{
    int count = (int)strnlen(name, KEPT_BYTES);
    while (count && ((unsigned char)name[count] & 0xc0) == 0x80)
        count--;
    return count;
}

char *companion_path(const char *output, const char *prefix, const char *suffix, Error *error)
{
    const char *name = path_name(output);
    const int directory_bytes = (int)(name - output);
    char *path = memory_printf(error, "%.*s%s%s%s", directory_bytes, output, prefix, name, suffix);
    /* Only the file system knows its limit: exFAT and NTFS count characters, not bytes. */
    if (!path || !access(path, F_OK) || errno != ENAMETOOLONG)
        return path;
    free(path);
    char hash[SHA256_HEX_SIZE];
    if (!sha256_bytes(name, strlen(name), hash, error))
        return NULL;
    return memory_printf(error, "%.*s%s%.*s-%.*s%s", directory_bytes, output, prefix, kept_bytes(name), name,
                         HASH_DIGITS, hash, suffix);
}
