#include "media/read/item.h"

#include "frame/flo.h"
#include "media/compat.h"
#include "media/read/source.h"

void item_free(MediaItem *item)
{
    if (!item)
        return;
    av_packet_free(&item->packet);
    av_frame_free(&item->frame);
    av_frame_free(&item->decoded);
    picture_close(&item->stored);
    free(item);
}

bool item_is_frame(const MediaItem *item)
{
    return item->frame != NULL;
}

int64_t item_index(const MediaItem *item)
{
    return item->index;
}

int64_t item_pts(const MediaItem *item)
{
    return item->pts;
}

int64_t item_duration(const MediaItem *item)
{
    return item->duration;
}

bool item_breaks_history(const MediaItem *item)
{
    return item->breaks_history;
}

static void copy_upright(const MediaItem *item, const Picture *picture)
{
    const PictureFormat *format = &item->source->stored_format;
    for (int plane = 0; plane < picture_plane_count(format); plane++)
        samples_copy(picture_samples(picture, format, plane),
                     samples_upright(frame_samples(item->frame, plane), item->source->orientation));
}

void item_fill_alpha(const MediaItem *item, const Picture *picture)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(item->frame->format);
    const Samples plane = picture_samples(picture, &item->source->info.format, 0);
    if (descriptor->flags & AV_PIX_FMT_FLAG_ALPHA)
        samples_copy(plane, samples_upright(frame_samples(item->frame, descriptor->nb_components - 1),
                                            item->source->orientation));
    else
        samples_fill_opaque(plane);
}

static bool keep_stored(MediaItem *item, Error *error)
{
    if (!item->source->odd_matrix)
        return true;
    if (!picture_open(&item->stored, &item->source->stored_format, error))
        return false;
    copy_upright(item, &item->stored);
    return true;
}

static bool is_interlaced(const AVFrame *frame)
{
    return frame_field_order(frame) > AV_FIELD_PROGRESSIVE;
}

bool item_conform(MediaItem *item, Colour given, Scaler *scaler, Error *error)
{
    const Shape *wanted = &item->source->shape;
    Shape shape = frame_shape(item->frame);
    shape.colour = colour_merge(given, colour_merge(shape.colour, wanted->colour));
    frame_set_colour(item->frame, shape.colour);
    if (shape.width == wanted->width && shape.height == wanted->height && shape.format == wanted->format &&
        same_coding(&shape, wanted))
        return keep_stored(item, error);
    scaler->keeps_fields = is_interlaced(item->frame);
    item->decoded = item->frame;
    item->frame = av_frame_alloc();
    return libav_had_memory(item->frame && av_frame_copy_props(item->frame, item->decoded) >= 0, error) &&
           frame_allocate(item->frame, wanted, error) &&
           scaler_run(scaler, item->frame, item->decoded, error) && keep_stored(item, error);
}

void item_fill_picture(const MediaItem *item, const Picture *picture)
{
    if (item->source->odd_matrix)
        odd_matrix_to_rgb(item->source->odd_matrix, picture, &item->stored);
    else
        copy_upright(item, picture);
}

void item_fill_motion(const MediaItem *item, MotionVector *vectors)
{
    const PictureFile *file = picture_file_of(item->frame);
    const int width = item->source->info.format.width;
    const int height = item->source->info.format.height;
    const float *scale = item->source->values.motion_scale;
    /* A frame that was scaled to the first one's size starts anew. */
    const bool fits = file && file->motion && file->width == width && file->height == height;
    const float *across = fits ? (const void *)file->motion->data : NULL;
    const float *down = fits ? across + (ptrdiff_t)width * height : NULL;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *vectors++ = fits ? flo_vector(scale[0] * *across++, scale[1] * *down++, x, y, width, height)
                              : (MotionVector){MOTION_NO_PAST, 0};
}

/* Plans and checkpoints hold the hash of a frame that was scaled as a whole, even if it is interlaced. */
static bool hash_scaled_whole(const MediaItem *item, uint8_t *hash, Error *error)
{
    Scaler scaler = {0};
    AVFrame *whole = av_frame_alloc();
    const bool ok = libav_had_memory(whole, error) && frame_allocate(whole, &item->source->shape, error) &&
                    scaler_run(&scaler, whole, item->decoded, error) && frame_hash(whole, hash, error);
    av_frame_free(&whole);
    scaler_release(&scaler);
    return ok;
}

bool item_mark(const MediaItem *item, FrameMark *mark, Error *error)
{
    *mark = (FrameMark){.index = item->index, .pts = item->pts};
    if (item->decoded && is_interlaced(item->decoded))
        return hash_scaled_whole(item, mark->sha256, error);
    return frame_hash(item->frame, mark->sha256, error);
}
