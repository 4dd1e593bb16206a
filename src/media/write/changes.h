/* An output has one size, aspect and set of tags: its source's first frame's. Later frames may have others.
 */
#ifndef NR_MEDIA_WRITE_CHANGES_H
#define NR_MEDIA_WRITE_CHANGES_H

#include "media/write/output_format.h"

/* Reports what the output loses of this frame because it is unlike the first. */
bool changes_report(const OutputFormat *output, const MediaItem *item, Error *error);

#endif
