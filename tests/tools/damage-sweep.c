/*
 * damage-sweep FILE SEED COUNT
 *
 * Reads COUNT copies of FILE, each cut, zeroed to its end or given a hole at a random place. It prints those
 * that lose frames without a word, and fails if there are any, or if FILE itself has a loss. A file
 * that was written to a pipe must be called piped.EXTENSION.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/lfg.h>

#include "base/file.h"
#include "base/memory.h"
#include "media/losses.h"
#include "media/read/reader.h"

enum { MOST_BYTES = 64 << 20 };

typedef enum { CUT, ZEROED_TAIL, HOLE, ALIGNED_HOLE, DAMAGE_KINDS } DamageKind;

typedef struct {
    DamageKind kind;
    size_t start, end;
} Damage;

typedef struct {
    int64_t frames;
    bool has_failed, has_warned;
} Reading;

static Reading read_all(const char *path)
{
    Losses losses = LOSSES_NONE;
    MediaOptions media = {.start_number = MEDIA_NOT_GIVEN};
    const Log silent = {0};
    media.log = &silent;
    media.losses = &losses;
    media.threads = 1;
    Error error = {0};
    Reading reading = {0};
    Reader *reader = reader_open(path, &media, &INPUT_DEFAULTS, NULL, &error);
    for (MediaItem *item = NULL; reader && reader_next(reader, &item, &error) && item; item_free(item))
        reading.frames += item_is_frame(item);
    reading.has_failed = error.status;
    reading.has_warned = losses_count(&losses);
    reader_close(reader);
    losses_release(&losses);
    return reading;
}

/* Disks and downloads lose whole blocks, of 512 bytes up to 32 KiB here. */
static Damage draw_damage(AVLFG *random, DamageKind kind, size_t size)
{
    const size_t block = (size_t)512 << (av_lfg_get(random) % 7);
    size_t start = av_lfg_get(random) % size;
    if (kind == ALIGNED_HOLE)
        start -= start % block;
    return (Damage){kind, start, kind >= HOLE && start + block < size ? start + block : size};
}

static bool write_damaged(const char *path, const char *bytes, size_t size, Damage damage)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    fwrite(bytes, 1, damage.start, file);
    if (damage.kind != CUT) {
        for (size_t i = damage.start; i < damage.end; i++)
            fputc(0, file);
        fwrite(bytes + damage.end, 1, size - damage.end, file);
    }
    const bool written = !ferror(file);
    return !fclose(file) && written;
}

/* A file that states no length and is cut between two packets is a shorter one, and nothing can tell. */
static bool is_cut_between_packets(const char *copy, const char *bytes, size_t size, Damage damage)
{
    const bool states_no_length = strstr(copy, "piped.") || strstr(copy, ".ts") || strstr(copy, ".mpg");
    damage.start++;
    return damage.kind == CUT && states_no_length && write_damaged(copy, bytes, size, damage) &&
           read_all(copy).has_warned;
}

static bool sweep(const char *path, const char *copy, uint32_t seed, int count, Error *error)
{
    static const char *const kinds[DAMAGE_KINDS] = {"cut", "zeroed tail", "hole", "aligned hole"};
    const Reading whole = read_all(path);
    if (whole.has_failed || whole.has_warned)
        return FAIL(error, "%s has a loss before it is damaged", path);
    size_t size = 0;
    char *bytes = file_read(path, MOST_BYTES, &size, error);
    AVLFG random;
    av_lfg_init(&random, seed);
    int refused = 0;
    int told = 0;
    int silent = 0;
    for (int i = 0; bytes && i < count && !error->status; i++) {
        const Damage damage = draw_damage(&random, (DamageKind)(i % DAMAGE_KINDS), size);
        if (!write_damaged(copy, bytes, size, damage))
            error_set(error, STATUS_FAILED, "cannot write %s", copy);
        const Reading reading = read_all(copy);
        refused += reading.has_failed;
        told += reading.has_warned && !reading.has_failed;
        if (reading.has_failed || reading.has_warned || reading.frames >= whole.frames ||
            is_cut_between_packets(copy, bytes, size, damage))
            continue;
        silent++;
        printf("%s: %s from %zu to %zu of %zu: %" PRId64 " of %" PRId64 " frames, and no word\n", path,
               kinds[damage.kind], damage.start, damage.end, size, reading.frames, whole.frames);
    }
    free(bytes);
    printf("%s: %d refused, %d told, %d silent, of %d\n", path, refused, told, silent, count);
    return !error->status && (!silent || FAIL(error, "%s: frames were lost in silence", path));
}

int main(int count, char **words)
{
    if (count != 4)
        return STATUS_USAGE;
    media_start(&(Log){.level = LOG_ERROR});
    Error error = {0};
    char *copy = memory_printf(&error, "damaged-%s", path_name(words[1]));
    if (!copy || !sweep(words[1], copy, (uint32_t)strtoul(words[2], NULL, 10),
                        (int)strtol(words[3], NULL, 10), &error))
        fprintf(stderr, "%s\n", error.message);
    free(copy);
    return (int)error.status;
}
