/* Whether an AVIF or a HEIC is lossless, which neither libavif nor libheif tells. libav reads the headers. */
#ifndef NR_MEDIA_PICTURE_QUANTISER_H
#define NR_MEDIA_PICTURE_QUANTISER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of a coded frame with its sequence header, and of the contents of an hvcC box. False if libav cannot tell.
 */
bool av1_is_lossless(const uint8_t *frame, size_t size);
bool hevc_is_lossless(const uint8_t *configuration, size_t size);

/* For libav's log callback. True if the message is one that those two have asked for. */
__attribute__((format(printf, 2, 0))) bool quantiser_takes_message(void *object, const char *format,
                                                                   va_list arguments);

#endif
