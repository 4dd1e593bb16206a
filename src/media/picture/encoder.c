#include "media/picture/encoder.h"

#include <string.h>

#include <libavutil/avstring.h>

#include "base/memory.h"
#include "base/pool.h"
#include "media/picture/exif.h"
#include "media/picture/output.h"

enum { MOST_WAITING = 16 };

typedef struct {
    AVFrame *frame;
    PictureWriting writing;
    Error error;
} WaitingPicture;

struct PictureEncoder {
    PictureEncoderSetup setup;
    const PictureCodec *codec;
    AVDictionary *options;
    AVPacket *packet;
    Pool *pool;
    /* Stills wait until there is one for each thread. An animation's frame waits for its end to be known. */
    WaitingPicture waiting[MOST_WAITING];
    int waiting_count;

    FrameSpan span; /* of the animation's waiting frame */
    int64_t first_time;
    bool is_animating;
};

static bool take_options(PictureEncoder *encoder, const OutputOptions *options, Error *error)
{
    bool taken = !options->crf || av_dict_set(&encoder->options, "crf", options->crf, 0) >= 0;
    for (size_t i = 0; taken && i < options->encoder_option_count; i++) {
        const char *option = options->encoder_options[i];
        const size_t length = strcspn(option, "=");
        char *key = av_strndup(option, length);
        taken = key && av_dict_set(&encoder->options, key, option + length + 1, AV_DICT_DONT_STRDUP_KEY) >= 0;
    }
    return libav_had_memory(taken, error);
}

PictureEncoder *picture_encoder_open(const PictureEncoderSetup *setup, Error *error)
{
    PictureEncoder *encoder = memory_new(1, sizeof *encoder, error);
    if (!encoder)
        return NULL;
    encoder->setup = *setup;
    encoder->codec = setup->output->type->codec;
    encoder->packet = av_packet_alloc();
    bool allocated = encoder->packet;
    for (int i = 0; i < MOST_WAITING; i++) {
        encoder->waiting[i].frame = av_frame_alloc();
        allocated = allocated && encoder->waiting[i].frame;
    }
    if (libav_had_memory(allocated, error) && take_options(encoder, setup->options, error))
        encoder->pool = pool_open(encoder->codec->writes_alone ? 1 : setup->threads, error);
    if (encoder->pool)
        return encoder;
    picture_encoder_close(encoder);
    return NULL;
}

static void end_writing(const PictureEncoder *encoder, PictureWriting *writing)
{
    if (writing->state)
        encoder->codec->end_writing(writing->state);
    picture_tags_release(&writing->tags);
    av_free(writing->file.bytes);
    *writing = (PictureWriting){0};
}

void picture_encoder_close(PictureEncoder *encoder)
{
    if (!encoder)
        return;
    pool_close(encoder->pool);
    for (int i = 0; i < MOST_WAITING; i++) {
        end_writing(encoder, &encoder->waiting[i].writing);
        av_frame_free(&encoder->waiting[i].frame);
    }
    av_dict_free(&encoder->options);
    av_packet_free(&encoder->packet);
    free(encoder);
}

static bool copy_tags(const PictureEncoder *encoder, const AVFrame *frame, PictureTags *tags, Error *error)
{
    const PictureFile *origin = picture_file_of(frame);
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    const PictureTags from =
        origin ? origin->tags : (PictureTags){.blocks[TAG_PROFILE] = side ? side->buf : NULL};
    for (int kind = 0; kind < TAG_KIND_COUNT; kind++) {
        const AVBufferRef *block = from.blocks[kind];
        if (!block || !(encoder->codec->tag_kinds & 1U << kind) ||
            (kind == TAG_PROFILE &&
             !profile_carries_over(block, encoder->setup.output->source_format, frame->format)))
            continue;
        if (!picture_tags_add(tags, kind, block->data, block->size, error))
            return false;
    }
    tags->dpi_x = from.dpi_x;
    tags->dpi_y = from.dpi_y;
    return true;
}

/* No tag may go on telling of a turn that has been made, or of a clip that has been dropped. */
static bool fit_tags(const PictureEncoder *encoder, const AVFrame *frame, PictureWriting *writing,
                     Error *error)
{
    const PictureEncoderSetup *setup = &encoder->setup;
    PictureTags *tags = &writing->tags;
    const PictureFile *origin = writing->origin;
    AVBufferRef *xmp = tags->blocks[TAG_XMP];
    if (xmp) {
        xmp_set_digit(xmp, ":MotionPhoto", '0');
        xmp_set_digit(xmp, ":MicroVideo", '0');
    }
    const bool was_turned =
        origin && setup->upright && (origin->orientation > 1 || origin->exif_orientation > 1);
    if (!was_turned && !setup->output->reshaped)
        return true;
    if (writing->turned)
        FFSWAP(double, tags->dpi_x, tags->dpi_y);
    if (xmp)
        xmp_set_digit(xmp, "tiff:Orientation", '1');
    return !tags->blocks[TAG_EXIF] ||
           picture_exif_set_upright(&tags->blocks[TAG_EXIF], frame->width, frame->height, setup->turn, error);
}

static bool start_writing(const PictureEncoder *encoder, const AVFrame *frame, PictureWriting *writing,
                          Error *error)
{
    const PictureEncoderSetup *setup = &encoder->setup;
    const PictureFile *origin = picture_file_of(frame);
    *writing = (PictureWriting){
        .output = setup->output,
        .media = setup->media,
        .name = setup->name,
        .options = encoder->options,
        .origin = origin,
        .own = origin && picture_types_alike(origin->type, setup->output->type) ? origin : NULL,
        .turned = setup->upright && setup->turn.transpose,
        .orientation = origin && !setup->upright ? origin->orientation : 0,
        .plays = origin && origin->animated ? origin->plays : PLAYS_FOR_EVER,
    };
    return copy_tags(encoder, frame, &writing->tags, error) && fit_tags(encoder, frame, writing, error);
}

static bool pass_on(PictureEncoder *encoder, MemoryFile *file, int64_t pts, PacketSink sink, Error *error)
{
    if (file->failed)
        return FAIL(error, "out of memory, or the picture's file would be larger than 2 GiB");
    if (!file->size)
        return true;
    AVPacket *packet = encoder->packet;
    if (!libav_had_memory(av_packet_from_data(packet, file->bytes, (int)file->size) >= 0, error))
        return false;
    *file = (MemoryFile){0};
    packet->pts = packet->dts = pts;
    packet->flags = AV_PKT_FLAG_KEY;
    const bool taken = sink.take(sink.context, packet, error);
    av_packet_unref(packet);
    return taken;
}

static void write_still(void *context, size_t item, int worker)
{
    (void)worker;
    PictureEncoder *encoder = context;
    WaitingPicture *picture = &encoder->waiting[item];
    if (start_writing(encoder, picture->frame, &picture->writing, &picture->error))
        encoder->codec->write(&picture->writing, picture->frame, &picture->error);
}

static bool write_stills(PictureEncoder *encoder, PacketSink sink, Error *error)
{
    const int count = encoder->waiting_count;
    encoder->waiting_count = 0;
    pool_run(encoder->pool, count, write_still, encoder);
    for (WaitingPicture *picture = encoder->waiting; picture < encoder->waiting + count; picture++) {
        if (picture->error.status) {
            *error = picture->error;
            return false;
        }
        if (!pass_on(encoder, &picture->writing.file, picture->frame->pts, sink, error))
            return false;
        end_writing(encoder, &picture->writing);
        av_frame_unref(picture->frame);
    }
    return true;
}

static bool add_waiting_frame(PictureEncoder *encoder, bool is_last, PacketSink sink, Error *error)
{
    WaitingPicture *picture = encoder->waiting;
    PictureWriting *writing = &picture->writing;
    if (!encoder->is_animating && !start_writing(encoder, picture->frame, writing, error))
        return false;
    encoder->is_animating = true;
    FrameSpan span = encoder->span;
    span.start -= encoder->first_time;
    span.end -= encoder->first_time;
    if (!encoder->codec->add_frame(writing, picture->frame, span, error) ||
        (is_last && !encoder->codec->finish(writing, error)) ||
        !pass_on(encoder, &writing->file, picture->frame->pts, sink, error))
        return false;
    av_frame_unref(picture->frame);
    encoder->waiting_count = 0;
    return true;
}

bool picture_encoder_run(PictureEncoder *encoder, const AVFrame *frame, FrameSpan span, PacketSink sink,
                         Error *error)
{
    const bool animated = encoder->setup.output->animated;
    if (!frame)
        return encoder->is_animating ? add_waiting_frame(encoder, true, sink, error)
                                     : write_stills(encoder, sink, error);
    if (!encoder->waiting_count) {
        encoder->first_time = span.start;
    } else if (animated) {
        encoder->span.end = span.start;
        if (!add_waiting_frame(encoder, false, sink, error))
            return false;
    }
    encoder->span = span;
    if (!libav_had_memory(av_frame_ref(encoder->waiting[encoder->waiting_count].frame, frame) >= 0, error))
        return false;
    encoder->waiting_count++;
    return animated || encoder->waiting_count < FFMIN(pool_size(encoder->pool), MOST_WAITING) ||
           write_stills(encoder, sink, error);
}
