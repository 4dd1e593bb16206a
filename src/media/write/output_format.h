/* What an output's video will be: its container, its encoder and its frames. */
#ifndef NR_MEDIA_WRITE_OUTPUT_FORMAT_H
#define NR_MEDIA_WRITE_OUTPUT_FORMAT_H

#include "media/picture/output.h"
#include "media/read/source.h"
#include "media/write/container.h"

typedef struct {
    const AVOutputFormat *container;
    const AVCodec *codec;
    PictureOutput picture;
    Shape shape;
    AVRational aspect;
    bool upright; /* the frames are turned, instead of carrying the source's rotation */
    bool compare, labels;
    bool keeps_fields;     /* as in OutputOptions, unless the lines become columns */
    bool is_blu_ray;       /* see Container */
    bool states_crop;      /* the container hides what the source's hid */
    Crop cut_off;          /* else this is taken from the frames; `shape` is what remains */
    bool global_header;    /* as the output wants it, even while a segment has another container */
    bool pictures;         /* each packet is a whole picture file, or a piece of an animation */
    bool numbered;         /* and has a name of its own */
    int64_t first_index;   /* of the first frame to be written */
    bool resampled_to_fit; /* the size would not suit the usual chroma subsampling */
} OutputFormat;

/* A NULL path stands for the null container. */
bool output_format_choose_container(OutputFormat *output, const char *path, const Source *source,
                                    const OutputOptions *options, Error *error);

/* Once the container is chosen: chooses the encoder, and the size and pixel format of its frames. */
bool output_format_choose_video(OutputFormat *output, const char *path, const Source *source,
                                const OutputOptions *options, Error *error);

static inline Container output_format_container(const OutputFormat *output)
{
    return (Container){output->container, output->is_blu_ray};
}

/* Gives a stream that has its codec's parameters all else that describes the picture. */
bool output_format_describe(const OutputFormat *output, const Source *source, AVStream *stream, Error *error);

#endif
