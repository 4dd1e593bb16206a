/* An encoder's options: our defaults, which aim to look as good as the source, under the user's own. */
#ifndef NR_MEDIA_WRITE_ENCODER_OPTIONS_H
#define NR_MEDIA_WRITE_ENCODER_OPTIONS_H

#include "media/write/output_format.h"

/* The caller frees `tuning`, also on failure. `segment`: the headers must not depend on the machine. */
bool encoder_options_make(AVDictionary **settings, const OutputFormat *output, const Source *source,
                          const OutputOptions *options, bool segment, Error *error);

#endif
