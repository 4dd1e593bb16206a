#include "media/write/default_encoder.h"

#include "media/pixel/pixel_format.h"

typedef struct {
    const char *containers, *encoder;
    int depth;
    bool alpha;
} Candidate;

/* A container's default is the first of its encoders that holds the source; else the last that there is. */
static const Candidate candidates[] = {
    {PROGRAM_STREAM_FAMILY ",mxf", "mpeg2video", 8, false},
    {MOV_FAMILY ",matroska,mpegts,flv,avi," PROGRAM_STREAM_FAMILY, "libx264", 8, false},
    {"mp4,mov,matroska,mpegts", "libx265", 12, false},
    {"mxf", "dnxhd", 10, false},
    {"mxf", "prores_ks", 10, true},
    {"mxf", "jpeg2000", 16, false},
    {"mov", "prores_ks", 16, true},
    {"matroska,nut,avi", "ffv1", 16, true},
    {"ivf", "libvpx", 8, false},
    {"webm,ivf", "libvpx-vp9", 12, true},
    {"yuv4mpegpipe,null", "rawvideo", FLOAT_DEPTH, true},
};

/* DNxHR takes any size but the smallest, and no fields. DNxHD takes fields of 1080 lines in 4:2:2. */
static bool suits_dnx(const Source *source)
{
    const PictureFormat *format = &source->stored_format;
    if (crop_hides_something(source->crop))
        return false;
    if (source->field_order > AV_FIELD_PROGRESSIVE)
        return format->width == 1920 && format->height == 1080 && format->chroma_shift_x;
    return format->width >= 256 && format->height >= 120;
}

/* NULL if it is not for this container, or cannot take the source at all. */
static const AVCodec *find_candidate(const Candidate *candidate, const AVOutputFormat *container,
                                     const Source *source)
{
    if (!name_in(container->name, candidate->containers) ||
        (name_in(candidate->encoder, "dnxhd") && !suits_dnx(source)))
        return NULL;
    return avcodec_find_encoder_by_name(candidate->encoder);
}

static bool holds(const Candidate *candidate, const Source *source)
{
    const enum AVPixelFormat format = source->shape.format;
    /* x264 can do 10 bits, and is wanted for them where x265 would lose the fields. Floats become PQ. */
    const bool needs_x264 =
        source->field_order > AV_FIELD_PROGRESSIVE && name_in(candidate->encoder, "libx264");
    const int depth = format_is_float(format) ? 12 : format_depth(format);
    return depth <= (needs_x264 ? 10 : candidate->depth) && (candidate->alpha || !format_has_alpha(format));
}

const AVCodec *default_video_encoder(const AVOutputFormat *container, bool is_pipe, const Source *source)
{
    /* What goes down a pipe will be encoded again, so it loses nothing now. */
    if (is_pipe && name_in(container->name, "nut,matroska"))
        return avcodec_find_encoder(name_in(container->name, "nut") ? AV_CODEC_ID_RAWVIDEO
                                                                    : AV_CODEC_ID_FFV1);
    /* An editor that made an MXF expects its own codec back. */
    const bool keeps_codec = name_in(container->name, "mxf") && name_in(source->container->name, "mxf");
    const AVCodec *first = NULL;
    const AVCodec *nearest = NULL;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(candidates); i++) {
        const AVCodec *codec = find_candidate(&candidates[i], container, source);
        if (!codec)
            continue;
        const bool is_own = keeps_codec && codec->id == source->video->codecpar->codec_id;
        if (holds(&candidates[i], source) && (!first || is_own))
            first = codec;
        if (!nearest || format_depth(source->shape.format) > 8)
            nearest = codec;
    }
    if (first || nearest)
        return first ? first : nearest;
    return avcodec_find_encoder(container->video_codec);
}
