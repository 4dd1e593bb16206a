#include "media/picture/jpeg/library.h"

#include <stdlib.h>
#include <string.h>

static void on_failure(j_common_ptr codec)
{
    JpegSession *session = (JpegSession *)codec->err;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    error_set(session->error, STATUS_FAILED, "JPEG: %s", message);
    longjmp(session->on_failure, 1);
}

static void on_message(j_common_ptr codec)
{
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    av_log(NULL, AV_LOG_WARNING, "libjpeg: %s\n", message);
}

bool libjpeg_run(JpegSession *session, bool (*work)(JpegSession *session, void *context), void *context,
                 Error *error)
{
    session->in.err = session->out.err = jpeg_std_error(&session->errors);
    session->errors.error_exit = on_failure;
    session->errors.output_message = on_message;
    session->error = error;
    if (setjmp(session->on_failure))
        return false;
    return work(session, context);
}

void libjpeg_release(JpegSession *session)
{
    /* Until it is finished, the destination may have outgrown and freed the buffer that `written` names. */
    if (session->out.dest)
        session->out.dest->term_destination(&session->out);
    jpeg_destroy_compress(&session->out);
    jpeg_destroy_decompress(&session->in);
    free(session->written);
}

void libjpeg_read_header(JpegSession *session, const uint8_t *bytes, size_t size)
{
    enum { APPLICATION_MARKERS = 16 };
    jpeg_create_decompress(&session->in);
    jpeg_mem_src(&session->in, bytes, size);
    jpeg_save_markers(&session->in, JPEG_COM, UINT16_MAX);
    for (int i = 0; i < APPLICATION_MARKERS; i++)
        jpeg_save_markers(&session->in, JPEG_APP0 + i, UINT16_MAX);
    jpeg_read_header(&session->in, TRUE);
}

void libjpeg_create_output(JpegSession *session)
{
    jpeg_create_compress(&session->out);
    jpeg_mem_dest(&session->out, &session->written, &session->written_size);
}

JpegSegmentName jfif_segment_name(JpegSegmentKind kind)
{
#define NAME(number, prefix) {JPEG_APP0 + (number), prefix, sizeof(prefix) - 1}
    static const JpegSegmentName names[APP_OTHER] = {
        [APP_EXIF] = NAME(1, "Exif\0\0"),
        [APP_XMP] = NAME(1, "http://ns.adobe.com/xap/1.0/\0"),
        [APP_PHOTOSHOP] = NAME(13, "Photoshop 3.0\0"),
        [APP_PROFILE] = NAME(2, "ICC_PROFILE\0"),
        [APP_JFIF] = NAME(0, "JFIF\0"),
        [APP_ADOBE] = NAME(14, "Adobe"),
        [APP_INDEX] = NAME(2, "MPF\0"),
        [APP_GAIN_MAP] = NAME(2, "urn:iso:std:iso:ts:21496"),
    };
#undef NAME
    return names[kind];
}

JpegSegmentKind jfif_segment_kind(const struct jpeg_marker_struct *segment)
{
    for (JpegSegmentKind kind = 0; kind < APP_OTHER; kind++) {
        const JpegSegmentName name = jfif_segment_name(kind);
        if (segment->marker == name.marker && segment->data_length >= name.prefix_size &&
            !memcmp(segment->data, name.prefix, name.prefix_size))
            return kind;
    }
    return APP_OTHER;
}
