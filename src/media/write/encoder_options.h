/* An encoder's options: our defaults, which aim to look as good as the source, under the user's own. */
#ifndef NR_MEDIA_WRITE_ENCODER_OPTIONS_H
#define NR_MEDIA_WRITE_ENCODER_OPTIONS_H

#include "media/write/output_format.h"

typedef struct {
    const OutputFormat *output;
    const Source *source;
    const OutputOptions *options;
    bool is_segment; /* its headers must not depend on the machine */
    bool with_dolby_vision;
} EncoderRequest;

/* The caller frees `settings`, also on failure. */
bool encoder_options_make(AVDictionary **settings, const EncoderRequest *request, Error *error);

/* Whether it is one of the encoder's own options. */
bool codec_has_option(const AVCodec *codec, const char *name);

#endif
