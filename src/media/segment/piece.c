#include "media/segment/piece.h"

#include <inttypes.h>

#include "media/segment/seal.h"
#include "media/write/output_format.h"

void piece_release(Piece *piece)
{
    demuxer_close(piece->demuxer);
    av_packet_free(&piece->packet);
    free(piece->label.text);
}

static bool open_any(Piece *piece, const char *path, const MediaOptions *media, Error *error)
{
    *piece = (Piece){.demuxer = demuxer_open(path, media, NULL, error), .packet = av_packet_alloc()};
    if (!piece->demuxer || !libav_had_memory(piece->packet, error))
        return false;
    const AVFormatContext *format = piece->demuxer->format;
    if (!format->nb_streams || format->streams[0]->codecpar->codec_type != AVMEDIA_TYPE_VIDEO)
        return FAIL(error, "it is not a chunk that nrfilter made");
    piece->stream = format->streams[0];
    return label_read(format->metadata, &piece->label, error);
}

bool piece_open(Piece *piece, const Segment *segment, const MediaOptions *media, Error *error)
{
    if (!open_any(piece, segment->path, media, error))
        return false;
    return !strcmp(piece->label.text, segment->label) ||
           FAIL(error, "it is a piece of another job, or another piece");
}

bool piece_joins(const Piece *piece, const AVCodecParameters *video)
{
    const AVCodecParameters *own = piece->stream->codecpar;
    return own->codec_id == video->codec_id && own->width == video->width && own->height == video->height &&
           own->format == video->format && own->extradata_size == video->extradata_size &&
           (!own->extradata_size || !memcmp(own->extradata, video->extradata, own->extradata_size));
}

bool piece_scan(Piece *piece, const Segment *segment, int64_t *times, Error *error)
{
    if (!seal_check(segment->path, piece->label.is_sealed, error))
        return false;
    int64_t count = 0;
    for (bool ended = false;; count++) {
        av_packet_unref(piece->packet);
        if (!demuxer_read(piece->demuxer, piece->packet, &ended, error))
            return false;
        if (ended)
            break;
        if (piece->packet->pts == AV_NOPTS_VALUE || piece->packet->stream_index)
            return FAIL(error, "it is damaged");
        if (times && count < segment->frames)
            times[count] = piece->packet->pts;
    }
    return count == segment->frames ||
           FAIL(error, "it is not whole: it has %" PRId64 " frames, and should have %" PRId64, count,
                segment->frames);
}

bool segment_follow(const char *path, const char *final_path, const Source *source, OutputOptions *options,
                    Error *error)
{
    OutputFormat output;
    Piece piece;
    bool fits = open_any(&piece, path, &source->media, error) &&
                output_format_choose_container(&output, final_path, source, options, error) &&
                output_format_choose_video(&output, final_path, source, options, error);
    if (fits) {
        const AVCodecParameters *found = piece.stream->codecpar;
        const AVCodec *encoder = avcodec_find_encoder(found->codec_id);
        if (!options->codec && encoder && encoder->id != output.codec->id)
            options->codec = encoder->name;
        if (found->width != output.shape.width || found->height != output.shape.height)
            fits = FAIL(error, "its frames are %dx%d, not %dx%d", found->width, found->height,
                        output.shape.width, output.shape.height);
    }
    piece_release(&piece);
    return fits || error_name_file(error, path);
}

static bool open_named(Piece *piece, const char *path, const MediaOptions *media, Error *error)
{
    const bool opened = open_any(piece, path, media, error);
    if (!opened)
        error_name_file(error, path);
    return opened;
}

bool segment_check_follower(const char *path, const char *follower_path, const Source *source, Error *error)
{
    Piece piece;
    Piece follower = {0};
    const bool joins =
        open_named(&piece, path, &source->media, error) &&
        open_named(&follower, follower_path, &source->media, error) &&
        (piece_joins(&follower, piece.stream->codecpar) ||
         FAIL(error, "the job was begun with another version of FFmpeg or of the encoder, and only that "
                     "one's video joins the frames so far"));
    piece_release(&piece);
    piece_release(&follower);
    return joins;
}

char *segment_read_label(const char *path, const MediaOptions *media, Error *error)
{
    Piece piece;
    open_named(&piece, path, media, error);
    char *text = piece.label.text;
    piece.label.text = NULL;
    piece_release(&piece);
    return text;
}

bool segment_check(const Segment *segment, const MediaOptions *media, Error *error)
{
    Piece piece;
    const bool sound = piece_open(&piece, segment, media, error) && piece_scan(&piece, segment, NULL, error);
    piece_release(&piece);
    return sound || error_name_file(error, segment->path);
}
