/* What libav does not check of the files that a playlist names. */
#ifndef NR_MEDIA_READ_MEMBERS_H
#define NR_MEDIA_READ_MEMBERS_H

#include "media/read/source.h"

/*
 * Reports each member that is missing or cut short, and refuses members that libav would join at wrong times.
 * Sets `lists_broadcasts`. An input that is no playlist passes.
 */
bool members_check(Source *source, const Demuxer *demuxer, Error *error);

#endif
