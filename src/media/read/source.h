/*
 * All that is known of an input, or of what a graph makes of it, once the first frame is there. It never
 * changes, so any thread may read it.
 */
#ifndef NR_MEDIA_READ_SOURCE_H
#define NR_MEDIA_READ_SOURCE_H

#include "media/losses.h"
#include "media/picture/picture_file.h"
#include "media/pixel/odd_matrix.h"
#include "media/pixel/samples.h"
#include "media/pixel/scaler.h"
#include "media/read/demux.h"
#include "media/read/reader.h"

struct Source {
    const char *path, *name; /* the name is for messages */
    MediaOptions media;
    InputOptions options; /* once the reader is open, `start` says where `from` led */
    InputValues values;
    ReaderInfo info;

    /* A copy of the streams, chapters and tags. The video stream also has the first frame's side data. */
    AVFormatContext *contents;
    const AVStream *video;
    const AVInputFormat *container;
    bool pictures;
    bool frames_are_files;   /* of a sequence, so that a frame's time is its place there */
    AVBufferRef *first_file; /* the PictureFile of the first frame, or NULL */
    bool starts_fast;        /* an MP4 with its index first */
    bool lists_broadcasts;   /* an ffconcat list of transport or program streams */
    int64_t start_time;      /* of the first sound or video, in microseconds; AV_NOPTS_VALUE if unknown */
    int64_t clock_start;     /* the time that --from, --to and graphs call 0, in microseconds */

    Shape shape;                       /* of every frame that a reader yields, as stored, with its tags */
    enum AVPixelFormat decoded_format; /* differs from the shape's if that is not repackable */
    PictureFormat
        stored_format;     /* the frames' samples, upright; the route's too, unless there is an odd matrix */
    OddMatrix *odd_matrix; /* or NULL */
    AVFrame *first_properties; /* the first frame without its pixels */
    unsigned dynamic_hdr;      /* the kinds of dynamic_hdr.h that it starts with */
    Orientation orientation;
    Orientation file_orientation; /* the same, unless a graph has set the frames upright */
    Crop crop;                    /* the container's, which the frames still have around them */
    enum AVFieldOrder field_order;
    AVRational aspect, rate, time_base;
    AVRational recorded_rate,
        counted_rate;               /* before and after --vf: the timecode's, and that of the options */
    AVRational frame_aspect;        /* the first frame's own, which a container may overrule */
    int64_t first_index, first_pts; /* of the first frame that was asked for */
};

/*
 * Where a range starts, in microseconds; INT64_MIN if the output starts with the input. That is the time of
 * its first frame, unless --from falls into a pause of the video, in which the sound goes on.
 */
static inline int64_t source_start_time(const Source *source, int64_t first_pts)
{
    const int64_t first = microseconds(first_pts, source->time_base);
    const int64_t from = av_sat_add64(source->clock_start, source->values.from);
    if (!source->values.from)
        return source->options.start ? first : INT64_MIN;
    return av_sat_sub64(first, from) > microseconds(2, av_inv_q(source->counted_rate)) ? from : first;
}

/* Where --to ends the output, in microseconds; INT64_MAX without it. */
static inline int64_t source_end_time(const Source *source)
{
    return source->values.to == INT64_MAX ? INT64_MAX : av_sat_add64(source->clock_start, source->values.to);
}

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

/* For the frames of a graph: first copy its input, and then describe what has changed. */
bool source_copy(Source *source, const Source *from, Error *error);
bool source_describe_filtered(Source *source, const AVFrame *first, AVRational rate, AVRational time_base,
                              Error *error);

/* Brings the item's frame to the shape of its source. The tags of `given` overrule the frame's. */
bool item_conform(MediaItem *item, Colour given, Scaler *scaler, Error *error);

/* Adds a stream that is like `from`. */
AVStream *stream_add_copy(AVFormatContext *to, const AVStream *from, Error *error);

bool chapter_add_copy(AVFormatContext *to, const AVChapter *from, int64_t start, int64_t end, Error *error);

/* Puts the file's name in front of the message, unless it is there. Returns false. */
bool error_name_file(Error *error, const char *name);

#endif
