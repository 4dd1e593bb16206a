#include <string.h>

#include <webp/decode.h>
#include <webp/demux.h>

#include "base/memory.h"
#include "media/picture/webp/webp.h"

enum { FORMAT_LOSSLESS = 2 }; /* in WebPBitstreamFeatures */

#define DAMAGED "the WebP is damaged or cut short"

typedef struct {
    WebPAnimDecoder *decoder;
    int stated_end; /* of the last frame, by the file's delays */
    int64_t time;
} WebpAnimation;

/* Browsers show a frame without a delay for a tenth of a second. */
static int shown_for(int milliseconds)
{
    return milliseconds ? milliseconds : 100;
}

static bool is_lossless(WebPData frame)
{
    WebPBitstreamFeatures features;
    return WebPGetFeatures(frame.bytes, frame.size, &features) == VP8_STATUS_OK &&
           features.format == FORMAT_LOSSLESS;
}

/* Whether all frames are lossless, and how long they last. */
static bool survey_frames(const WebPDemuxer *parts, int64_t *duration)
{
    bool lossless = true;
    WebPIterator frame;
    for (bool found = WebPDemuxGetFrame(parts, 1, &frame); found; found = WebPDemuxNextFrame(&frame)) {
        lossless = lossless && is_lossless(frame.fragment);
        *duration += shown_for(frame.duration);
    }
    WebPDemuxReleaseIterator(&frame);
    return lossless;
}

bool find_webp_clock(const uint8_t *data, size_t size, AnimationClock *clock)
{
    WebPDemuxer *parts = WebPDemux(&(WebPData){data, size});
    const bool is_animated = parts && (WebPDemuxGetI(parts, WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG);
    if (is_animated) {
        *clock = (AnimationClock){(int)WebPDemuxGetI(parts, WEBP_FF_FRAME_COUNT), {1, 1000}, 0};
        survey_frames(parts, &clock->duration);
    }
    WebPDemuxDelete(parts);
    return is_animated;
}

static bool read_chunks(const WebPDemuxer *parts, PictureTags *tags, Error *error)
{
    bool read = true;
    for (TagKind kind = 0; read && kind < TAG_KIND_COUNT; kind++) {
        WebPChunkIterator chunk = {0};
        if (webp_chunk_name(kind) && WebPDemuxGetChunk(parts, webp_chunk_name(kind), 1, &chunk))
            read = picture_tags_add(tags, kind, chunk.chunk.bytes, chunk.chunk.size, error);
        WebPDemuxReleaseChunkIterator(&chunk);
    }
    return read;
}

/* In the formats that libav gives, since hashes depend on them. */
static bool read_still(const PictureReading *reading, AVFrame *frame, Error *error)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config) ||
        WebPGetFeatures(reading->data, reading->size, &config.input) != VP8_STATUS_OK)
        return FAIL(error, DAMAGED);
    const bool lossless = reading->file->lossless;
    const bool has_alpha = config.input.has_alpha;
    if (!picture_allocate(frame, config.input.width, config.input.height,
                          lossless    ? AV_PIX_FMT_ARGB
                          : has_alpha ? AV_PIX_FMT_YUVA420P
                                      : AV_PIX_FMT_YUV420P,
                          error))
        return false;
    WebPDecBuffer *output = &config.output;
    const int *strides = frame->linesize;
    const size_t rows = frame->height;
    const size_t chroma_rows = (rows + 1) / 2;
    output->is_external_memory = 1;
    output->colorspace = lossless ? MODE_ARGB : has_alpha ? MODE_YUVA : MODE_YUV;
    if (lossless) {
        output->u.RGBA = (WebPRGBABuffer){frame->data[0], strides[0], strides[0] * rows};
    } else {
        output->u.YUVA = (WebPYUVABuffer){frame->data[0],
                                          frame->data[1],
                                          frame->data[2],
                                          frame->data[3],
                                          strides[0],
                                          strides[1],
                                          strides[2],
                                          strides[3],
                                          strides[0] * rows,
                                          strides[1] * chroma_rows,
                                          strides[2] * chroma_rows,
                                          strides[3] * rows};
        frame->colorspace = AVCOL_SPC_BT470BG;
        frame->color_range = AVCOL_RANGE_MPEG;
    }
    return WebPDecode(reading->data, reading->size, &config) == VP8_STATUS_OK || FAIL(error, DAMAGED);
}

static bool read_next_frame(PictureReading *reading, AVFrame *frame, Error *error)
{
    WebpAnimation *animation = reading->state;
    WebPAnimInfo info;
    uint8_t *canvas = NULL;
    int end = 0;
    if (!WebPAnimDecoderGetInfo(animation->decoder, &info) ||
        !WebPAnimDecoderGetNext(animation->decoder, &canvas, &end))
        return FAIL(error, DAMAGED);
    if (!picture_allocate(frame, info.canvas_width, info.canvas_height, AV_PIX_FMT_RGBA, error))
        return false;
    for (ptrdiff_t y = 0; y < frame->height; y++)
        memcpy(frame->data[0] + y * frame->linesize[0], canvas + 4 * y * frame->width,
               (size_t)4 * frame->width);
    const int duration = shown_for(end - animation->stated_end);
    picture_set_time(frame, animation->time, duration);
    animation->stated_end = end;
    animation->time += duration;
    reading->frames_left--;
    return true;
}

static bool read_first_frame(const WebPDemuxer *parts, PictureReading *reading, AVFrame *frame, Error *error)
{
    PictureFile *file = reading->file;
    if (!picture_size_check((int)WebPDemuxGetI(parts, WEBP_FF_CANVAS_WIDTH),
                            (int)WebPDemuxGetI(parts, WEBP_FF_CANVAS_HEIGHT), error) ||
        !read_chunks(parts, &file->tags, error))
        return false;
    file->lossless = survey_frames(parts, &(int64_t){0});
    file->animated = WebPDemuxGetI(parts, WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG;
    if (!file->animated)
        return read_still(reading, frame, error);
    file->plays = (int)WebPDemuxGetI(parts, WEBP_FF_LOOP_COUNT);
    file->background = WebPDemuxGetI(parts, WEBP_FF_BACKGROUND_COLOR);
    reading->frames_left = (int)WebPDemuxGetI(parts, WEBP_FF_FRAME_COUNT);
    WebpAnimation *animation = reading->state = memory_new(1, sizeof *animation, error);
    if (!animation)
        return false;
    animation->decoder = WebPAnimDecoderNew(&(WebPData){reading->data, reading->size}, NULL);
    return (animation->decoder || FAIL(error, DAMAGED)) && read_next_frame(reading, frame, error);
}

bool read_webp(PictureReading *reading, AVFrame *frame, Error *error)
{
    if (reading->state)
        return read_next_frame(reading, frame, error);
    WebPDemuxer *parts = WebPDemux(&(WebPData){reading->data, reading->size});
    const bool read = (parts || FAIL(error, DAMAGED)) && read_first_frame(parts, reading, frame, error);
    WebPDemuxDelete(parts);
    return read;
}

void end_reading_webp(void *state)
{
    WebPAnimDecoderDelete(((WebpAnimation *)state)->decoder);
    free(state);
}
