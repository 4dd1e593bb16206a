/* A host's pictures: what an NrFormat means, and the copies between an NrFrame and the filter's planes. */
#ifndef NR_API_HOST_FORMAT_H
#define NR_API_HOST_FORMAT_H

#include "base/error.h"
#include "frame/picture.h"
#include "nrfilter/nrfilter.h"

typedef struct HostLayout HostLayout;

typedef struct {
    PictureFormat picture; /* what the filter works on: planar, with halves widened to floats */
    const HostLayout *layout;
    int sample_bytes;    /* in the host's frames */
    int unused_low_bits; /* of each word, as in P010 */
    bool is_half;
} HostFormat;

/* Checks every member, and guesses the missing colour tags. Fails with STATUS_USAGE. */
bool host_format_init(HostFormat *host, const NrFormat *format, Error *error);

/* Fails with STATUS_USAGE if the frame lacks a plane, or if the rows of one overlap. */
bool host_frame_check(const HostFormat *host, const NrFrame *frame, Error *error);

/* The bytes that keep one frame's alpha while it is in the filter; 0 if it has none. */
size_t host_alpha_size(const HostFormat *host);

/* Both take a frame that has been checked. They leave alpha alone where `alpha` is NULL. */
void host_frame_read(const HostFormat *host, const NrFrame *frame, const Picture *picture, uint8_t *alpha);
void host_frame_write(const HostFormat *host, const NrFrame *frame, const Picture *picture, uint8_t *alpha);

#endif
