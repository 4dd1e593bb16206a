#include "media/segment/label.h"

#include <stdlib.h>

#include <libavutil/avstring.h>

#include "base/memory.h"

/* NUT reads no tag longer than 1023 bytes, so the label is kept in parts. */
enum { SEGMENT_VERSION = 1, PART_BYTES = 1000 };

#define VERSION_KEY "nrfilter_segment_version"
#define PTS_KEY "nrfilter_first_pts"
#define SEALED_KEY "nrfilter_sealed"
#define PART_KEY "nrfilter_label_%zu"

bool label_write(AVDictionary **tags, const SegmentLabel *label, Error *error)
{
    bool written = av_dict_set_int(tags, VERSION_KEY, SEGMENT_VERSION, 0) >= 0 &&
                   av_dict_set_int(tags, PTS_KEY, label->first_pts, 0) >= 0;
    if (written && label->is_sealed)
        written = av_dict_set_int(tags, SEALED_KEY, 1, 0) >= 0;
    for (size_t part = 0; written && part * PART_BYTES < strlen(label->text); part++) {
        char key[48];
        char text[PART_BYTES + 1];
        snprintf(key, sizeof key, PART_KEY, part);
        av_strlcpy(text, label->text + part * PART_BYTES, sizeof text);
        written = av_dict_set(tags, key, text, 0) >= 0;
    }
    return libav_had_memory(written, error);
}

bool label_read(const AVDictionary *tags, SegmentLabel *label, Error *error)
{
    const AVDictionaryEntry *version = av_dict_get(tags, VERSION_KEY, NULL, 0);
    const AVDictionaryEntry *pts = av_dict_get(tags, PTS_KEY, NULL, 0);
    if (!version || !pts)
        return FAIL(error, "it is not a chunk that nrfilter made");
    if (strtol(version->value, NULL, 10) != SEGMENT_VERSION)
        return FAIL(error, "it is a chunk of version %s, and this program reads version %d", version->value,
                    SEGMENT_VERSION);
    label->first_pts = av_clip64(strtoll(pts->value, NULL, 10), INT64_MIN / 4, INT64_MAX / 4);
    label->is_sealed = av_dict_get(tags, SEALED_KEY, NULL, 0) != NULL;
    const size_t size = (size_t)av_dict_count(tags) * PART_BYTES;
    label->text = memory_new(size, 1, error);
    for (size_t part = 0; label->text; part++) {
        char key[48];
        snprintf(key, sizeof key, PART_KEY, part);
        const AVDictionaryEntry *text = av_dict_get(tags, key, NULL, 0);
        if (!text)
            break;
        av_strlcat(label->text, text->value, size);
    }
    return label->text != NULL;
}
