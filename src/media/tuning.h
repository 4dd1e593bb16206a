/* An encoder's options: our defaults, which aim to look as good as the source, under the user's own. */
#ifndef NR_MEDIA_TUNING_H
#define NR_MEDIA_TUNING_H

#include "media/target.h"

/* The caller frees `tuning`, also on failure. `segment`: the headers must not depend on the machine. */
bool tuning_make(AVDictionary **tuning, const Target *target, const Source *source,
                 const OutputOptions *options, bool segment, Error *error);

#endif
