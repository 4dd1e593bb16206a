/* What a container can hold. It is asked, by writing a small file in memory. */
#ifndef NR_MEDIA_WRITE_CONTAINER_H
#define NR_MEDIA_WRITE_CONTAINER_H

#include "media/read/source.h"

typedef struct {
    const AVOutputFormat *format;
    bool is_blu_ray; /* the transport stream of .m2ts files, which has more kinds of streams */
} Container;

/* For a transport stream with that extension, such as ".m2ts": whether Blu-ray's form suits the source. */
bool container_wants_blu_ray(const char *extension, const Source *source);

/* A muxer with no streams and no file. NULL for want of memory. */
AVFormatContext *container_new_muxer(Container container);

/* Whether the container takes such a stream beside that video. */
bool container_takes(Container container, const AVStream *video, const AVStream *other);

/* Keeps a stream's tag for its codec only if it means the same in this container. */
void container_mend_tag(const AVOutputFormat *container, AVCodecParameters *parameters);

/* Sets an MP4 muxer up for the tags that it has been given. */
void container_prepare_tags(AVFormatContext *muxer, bool has_cover);

/* A file of one packet of that video, for av_free. NULL if it cannot be made. */
uint8_t *container_sample(Container container, const AVStream *video, const AVPacket *packet,
                          const AVDictionary *tags, bool has_cover, int *size);

#endif
