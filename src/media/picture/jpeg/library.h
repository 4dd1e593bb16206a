/* libjpeg, with its failures as ours, and the segments in which a JPEG keeps its metadata. */
#ifndef NR_MEDIA_PICTURE_JPEG_LIBRARY_H
#define NR_MEDIA_PICTURE_JPEG_LIBRARY_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "media/picture/types.h"

/* libjpeg's own objects, which share one way out of a failure. Start it zeroed, and do not move it. */
typedef struct {
    struct jpeg_error_mgr errors; /* first, so that the callbacks find the rest */
    jmp_buf on_failure;
    Error *error;
    struct jpeg_decompress_struct in;
    struct jpeg_compress_struct out;
    unsigned char *written;
    unsigned long written_size;
} JpegSession;

/* Calls `work`, which a failure of libjpeg leaves at once; so all that it holds must be in `context`. */
bool libjpeg_run(JpegSession *session, bool (*work)(JpegSession *session, void *context), void *context,
                 Error *error);
void libjpeg_release(JpegSession *session);

/* For `work`: reads a file's header, with all its application segments and comments. */
void libjpeg_read_header(JpegSession *session, const uint8_t *bytes, size_t size);

/* For `work`: makes `out`, which will write to `written`. */
void libjpeg_create_output(JpegSession *session);

typedef enum {
    APP_EXIF,
    APP_XMP,
    APP_PHOTOSHOP, /* holds IPTC */
    APP_PROFILE,
    APP_JFIF,
    APP_ADOBE,
    APP_INDEX,    /* of further pictures */
    APP_GAIN_MAP, /* ISO 21496-1 */
    APP_OTHER,
} JpegSegmentKind;

typedef struct {
    int marker;
    const char *prefix;
    size_t prefix_size;
} JpegSegmentName;

/* Not for APP_OTHER. */
JpegSegmentName jfif_segment_name(JpegSegmentKind kind);
JpegSegmentKind jfif_segment_kind(const struct jpeg_marker_struct *segment);

/* The head of Photoshop's resource for IPTC, with an empty name. Its size follows in four bytes. */
#define IPTC_RESOURCE "8BIM\4\4\0\0"

bool read_jpeg(PictureReading *reading, AVFrame *frame, Error *error);

#endif
