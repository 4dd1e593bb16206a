/*
 * Whether a video's tags and side data survive depends on the encoder, its options, the container and the
 * version of libav. So no table says it: the first packet is written to memory and read back.
 */
#ifndef NR_MEDIA_WRITE_SURVIVAL_H
#define NR_MEDIA_WRITE_SURVIVAL_H

#include "media/write/output_format.h"

typedef struct {
    const Source *source;
    const OutputFormat *output;
    Container container; /* for a segment of a resumable job, that of the job's output */
    const AVStream *video;
    bool has_cover;
    bool is_chunk; /* the join will take all from the source that is not inside the packets */
} SurvivalTrial;

/* Reports all that is lost. Fails for Dolby Vision that is lost and has no ordinary picture beneath it. */
bool survival_check(const SurvivalTrial *trial, const AVPacket *first, Error *error);

#endif
