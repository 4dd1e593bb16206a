/*
 * All that is known of an input once its first frame is decoded. It never changes, so any thread may read
 * it.
 */
#ifndef NR_MEDIA_READ_SOURCE_H
#define NR_MEDIA_READ_SOURCE_H

#include "media/losses.h"
#include "media/picture/picture_file.h"
#include "media/pixel/odd_matrix.h"
#include "media/pixel/samples.h"
#include "media/read/demux.h"
#include "media/read/reader.h"

typedef struct {
    const char *path, *name; /* the name is for messages */
    MediaOptions media;
    InputOptions options;
    InputValues values;
    ReaderInfo info;

    /* A copy of the streams, chapters and tags. The video stream also has the first frame's side data. */
    AVFormatContext *contents;
    const AVStream *video;
    const AVInputFormat *container;
    bool pictures;
    AVBufferRef *first_file; /* the PictureFile of the first frame, or NULL */
    bool starts_fast;        /* an MP4 with its index first */
    int64_t start_time;      /* of the first sound or video, in microseconds; AV_NOPTS_VALUE if unknown */

    Shape shape;                       /* of every frame that a reader yields, as stored, with its tags */
    enum AVPixelFormat decoded_format; /* differs from the shape's if that is not repackable */
    PictureFormat
        stored_format;     /* the frames' samples, upright; the route's too, unless there is an odd matrix */
    OddMatrix *odd_matrix; /* or NULL */
    AVFrame *first_properties; /* the first frame without its pixels */
    unsigned dynamic_hdr;      /* the kinds of dynamic_hdr.h that it starts with */
    Orientation orientation;
    Crop crop; /* the container's, which the frames still have around them */
    enum AVFieldOrder field_order;
    AVRational aspect, rate, time_base;
    AVRational frame_aspect;        /* the first frame's own, which a container may overrule */
    int64_t first_index, first_pts; /* of the first frame that the reader yields */
} Source;

const Source *reader_source(const Reader *reader);

static inline const PictureFile *source_picture_file(const Source *source)
{
    return source->first_file ? (const PictureFile *)source->first_file->data : NULL;
}

/* A frame, or else a packet. */
struct MediaItem {
    const Source *source;
    MediaItem *next; /* for the reader */
    AVPacket *packet;
    AVFrame *frame;
    AVFrame *decoded;      /* as it was decoded, if `frame` had to be converted from that */
    Picture stored;        /* with an odd matrix: `frame` in the source's `stored_format` */
    bool has_second_layer; /* which was not decoded */
    int64_t index, pts, duration;
    bool breaks_history;
};

/* Fills in all but the names, the options and `first_pts`. */
bool source_describe(Source *source, const Demuxer *demuxer, AVFrame *first, Error *error);
void source_release(Source *source);

/* Once the item has its frame. */
bool item_keep_stored(MediaItem *item, Error *error);

/* Adds a stream that is like `from`. */
AVStream *stream_add_copy(AVFormatContext *to, const AVStream *from, Error *error);

bool chapter_add_copy(AVFormatContext *to, const AVChapter *from, int64_t start, int64_t end, Error *error);

/* Puts the file's name in front of the message, unless it is there. Returns false. */
bool error_name_file(Error *error, const char *name);

#endif
