/* An animation's frames are encoded one by one: libwebp's own encoder for them merges those that are equal.
 */
#include <webp/encode.h>
#include <webp/mux.h>

#include "media/picture/webp/webp.h"

enum { DEFAULT_QUALITY = 95, LOSSLESS_EFFORT = 75, LONGEST_MILLISECONDS = (1 << 24) - 1 };

static bool configure(WebPConfig *config, const PictureWriting *writing, Error *error)
{
    int quality = writing->output->lossless ? LOSSLESS_EFFORT : DEFAULT_QUALITY;
    if (!WebPConfigInit(config))
        return FAIL(error, "this libwebp is not the one that nrfilter was built for");
    if (!picture_option(writing, "quality", 0, 100, &quality, error) ||
        !picture_option(writing, "compression_level", 0, 6, &config->method, error))
        return false;
    config->quality = (float)quality;
    config->lossless = writing->output->lossless;
    config->exact = config->lossless; /* keeps the colours under transparent pixels */
    return true;
}

static bool import_frame(WebPPicture *picture, const AVFrame *frame)
{
    picture->width = frame->width;
    picture->height = frame->height;
    picture->use_argb = frame->format == AV_PIX_FMT_BGRA;
    if (picture->use_argb)
        return WebPPictureImportBGRA(picture, frame->data[0], frame->linesize[0]);
    picture->colorspace = frame->data[3] ? WEBP_YUV420A : WEBP_YUV420;
    if (!WebPPictureAlloc(picture))
        return false;
    uint8_t *const planes[] = {picture->y, picture->u, picture->v, picture->a};
    const int strides[] = {picture->y_stride, picture->uv_stride, picture->uv_stride, picture->a_stride};
    for (int i = 0; i < 4 && planes[i]; i++)
        samples_copy(samples_of_plane(planes[i], strides[i], 0, 0, 8, 1), frame_samples(frame, i));
    return true;
}

/* Adds the frame to `writing->state`, a WebPMux: as its picture, or with a duration as an animation's frame.
 */
static bool encode_frame(PictureWriting *writing, const AVFrame *frame, const int *duration, Error *error)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter bytes;
    if (!writing->state)
        writing->state = WebPMuxNew();
    if (!libav_had_memory(writing->state && WebPPictureInit(&picture), error) ||
        !configure(&config, writing, error))
        return false;
    WebPMemoryWriterInit(&bytes);
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &bytes;
    bool encoded = libav_had_memory(import_frame(&picture, frame), error) &&
                   (WebPEncode(&config, &picture) ||
                    FAIL(error, "libwebp cannot encode it (error %d)", picture.error_code));
    const WebPMuxFrameInfo info = {.bitstream = {bytes.mem, bytes.size},
                                   .duration = duration ? *duration : 0,
                                   .id = WEBP_CHUNK_ANMF,
                                   .blend_method = WEBP_MUX_NO_BLEND};
    encoded = encoded && libav_had_memory((duration ? WebPMuxPushFrame(writing->state, &info, 1)
                                                    : WebPMuxSetImage(writing->state, &info.bitstream, 1)) ==
                                              WEBP_MUX_OK,
                                          error);
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&bytes);
    return encoded;
}

static bool assemble(PictureWriting *writing, Error *error)
{
    bool assembled = true;
    for (TagKind kind = 0; assembled && kind < TAG_KIND_COUNT; kind++) {
        const AVBufferRef *block = writing->tags.blocks[kind];
        assembled = !block || WebPMuxSetChunk(writing->state, webp_chunk_name(kind),
                                              &(WebPData){block->data, block->size}, 0) == WEBP_MUX_OK;
    }
    WebPData bytes = {0};
    assembled = assembled && WebPMuxAssemble(writing->state, &bytes) == WEBP_MUX_OK;
    memory_file_write(&writing->file, bytes.bytes, bytes.size);
    WebPDataClear(&bytes);
    return assembled || FAIL(error, "libwebp cannot put the file together");
}

static bool write_still(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    return encode_frame(writing, frame, NULL, error) && assemble(writing, error);
}

static bool add_frame(PictureWriting *writing, const AVFrame *frame, FrameSpan span, Error *error)
{
    const int duration = (int)av_clip64(frame_span_ticks(span, 1000), 1, LONGEST_MILLISECONDS);
    return encode_frame(writing, frame, &duration, error);
}

static bool finish(PictureWriting *writing, Error *error)
{
    const WebPMuxAnimParams animation = {writing->own ? writing->own->background : 0,
                                         FFMIN(writing->plays, UINT16_MAX)};
    return libav_had_memory(WebPMuxSetAnimationParams(writing->state, &animation) == WEBP_MUX_OK, error) &&
           assemble(writing, error);
}

static void end_writing(void *state)
{
    WebPMuxDelete(state);
}

static const char *pixel_formats(const PictureOutput *output)
{
    return output->lossless ? "bgra" : "bgra,yuv420p,yuva420p";
}

const PictureCodec picture_codec_webp = {
    .read = read_webp,
    .end_reading = end_reading_webp,
    .find_clock = find_webp_clock,
    .options = "quality,lossless,compression_level",
    .tag_kinds = ALL_TAG_KINDS_BUT_IPTC,
    .keeps_orientation = true,
    .pixel_formats = pixel_formats,
    .write = write_still,
    .add_frame = add_frame,
    .finish = finish,
    .end_writing = end_writing,
};
