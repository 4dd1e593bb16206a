/*
 * The one path for all that a job drops, changes or finds missing: a warning and an entry in --stats, or an
 * error under --strict. What the user asked for, such as fewer bits by --pix-fmt, is not a loss.
 * Every function but losses_release is safe from any thread.
 */
#ifndef NR_MEDIA_LOSSES_H
#define NR_MEDIA_LOSSES_H

#include <pthread.h>

#include "base/json.h"
#include "media/options.h"

typedef enum {
    LOSS_DAMAGED, /* a frame or sound of the input did not decode whole */
    LOSS_MISSING, /* the input lacks something that it promises */
    LOSS_STREAM,  /* a whole stream is left out; report it by loss_report_stream */
    LOSS_CHANGED, /* the output holds less than the input, or holds it differently: alpha, tags, timing */
    LOSS_KIND_COUNT,
} LossKind;

/* One for each job. Start it as LOSSES_NONE, and do not move it. */
struct Losses {
    pthread_mutex_t lock;
    struct LossEntry *entries;
    size_t count;
};

#define LOSSES_NONE ((Losses){.lock = PTHREAD_MUTEX_INITIALIZER})

void losses_release(Losses *losses);

/*
 * Warns "FILE: TEXT" and adds TEXT to `media->losses`, unless the same text is there already. So leave file
 * names that can differ between two openings out of it. Under `media->strict` it fails with TEXT instead.
 * A job that writes no output must report no LOSS_STREAM or LOSS_CHANGED: its frames are all that counts.
 */
bool loss_report(const MediaOptions *media, LossKind kind, const char *file, Error *error, const char *format,
                 ...) __attribute__((format(printf, 5, 6)));

/* `stream` is such as "stream 2 (subtitle, dvd_subtitle)". */
bool loss_report_stream(const MediaOptions *media, const char *file, const char *stream, const char *why,
                        Error *error);

/* For advice and notes that are no loss: prints "FILE: TEXT" once in a job. Fails only for want of memory. */
bool say_once(const MediaOptions *media, LogLevel level, const char *file, Error *error, const char *format,
              ...) __attribute__((format(printf, 5, 6)));

/* Adds "losses", an array of {"kind", "message"}. */
void losses_add_json(Losses *losses, JsonBuilder *json, cJSON *object);

/* Adds "dropped_streams", an array of the `stream` of each loss_report_stream. */
void losses_add_dropped_streams(Losses *losses, JsonBuilder *json, cJSON *object);

size_t losses_count(Losses *losses);

/* Reports again what losses_add_json wrote. An object with no "losses" has none. */
bool losses_report_stored(const MediaOptions *media, const char *file, const cJSON *object, Error *error);

#endif
