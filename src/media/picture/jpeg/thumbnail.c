#include "media/picture/jpeg/thumbnail.h"

#include <string.h>

#include "media/picture/jpeg/library.h"

enum { BEST_QUALITY = 90, QUALITY_STEP = 20, MOST_SIDE = 1024 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    Orientation turn;
    int quality;
} ThumbnailJob;

static uint8_t *new_pixels(JpegSession *session)
{
    const size_t size = (size_t)3 * session->in.output_width * session->in.output_height;
    return session->in.mem->alloc_large((j_common_ptr)&session->in, JPOOL_PERMANENT, size);
}

static Samples component_of(uint8_t *pixels, int width, int height, int component)
{
    Samples samples = samples_of_plane(pixels + component, (ptrdiff_t)3 * width, width, height, 8, 1);
    samples.step_x = 3;
    return samples;
}

static bool turn_once(JpegSession *session, void *context)
{
    const ThumbnailJob *job = context;
    struct jpeg_decompress_struct *in = &session->in;
    struct jpeg_compress_struct *out = &session->out;
    libjpeg_read_header(session, job->bytes, job->size);
    const int width = (int)in->image_width;
    const int height = (int)in->image_height;
    if (width > MOST_SIDE || height > MOST_SIDE)
        return false;
    in->out_color_space = JCS_RGB;
    jpeg_start_decompress(in);
    uint8_t *stored = new_pixels(session);
    for (ptrdiff_t y = 0; y < height; y++)
        jpeg_read_scanlines(in, &(uint8_t *){stored + 3 * y * width}, 1);

    libjpeg_create_output(session);
    const int new_width = job->turn.transpose ? height : width;
    const int new_height = job->turn.transpose ? width : height;
    uint8_t *upright = new_pixels(session);
    for (int component = 0; component < 3; component++)
        samples_copy(component_of(upright, new_width, new_height, component),
                     samples_upright(component_of(stored, width, height, component), job->turn));
    out->image_width = new_width;
    out->image_height = new_height;
    out->input_components = 3;
    out->in_color_space = JCS_RGB;
    jpeg_set_defaults(out);
    jpeg_set_quality(out, job->quality, TRUE);
    out->write_JFIF_header = FALSE;
    jpeg_start_compress(out, TRUE);
    for (ptrdiff_t y = 0; y < new_height; y++)
        jpeg_write_scanlines(out, &(uint8_t *){upright + 3 * y * new_width}, 1);
    jpeg_finish_compress(out);
    return true;
}

AVBufferRef *thumbnail_turn(const uint8_t *bytes, size_t size, Orientation turn, size_t room)
{
    AVBufferRef *turned = NULL;
    for (ThumbnailJob job = {bytes, size, turn, BEST_QUALITY}; !turned && job.quality > 0;
         job.quality -= QUALITY_STEP) {
        JpegSession session = {0};
        if (libjpeg_run(&session, turn_once, &job, &(Error){0}) && session.written_size <= room)
            turned = av_buffer_alloc(session.written_size);
        if (turned)
            memcpy(turned->data, session.written, turned->size);
        libjpeg_release(&session);
    }
    return turned;
}
