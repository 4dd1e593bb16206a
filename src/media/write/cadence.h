/*
 * Some containers have no timestamps: frame N is shown N frame lengths after the start. To keep a variable
 * rate in time there, a frame is repeated over a pause, and one that comes too soon is left out.
 */
#ifndef NR_MEDIA_WRITE_CADENCE_H
#define NR_MEDIA_WRITE_CADENCE_H

#include "media/read/source.h"

#define COUNTING_CONTAINERS "yuv4mpegpipe,mxf,mxf_d10,mxf_opatom,dv,gxf"

typedef struct {
    const Source *source;
    const AVOutputFormat *container;
    bool can_repeat; /* false for packets that depend on each other */
    int64_t first_pts;
    int64_t filled; /* frame lengths from `first_pts` on; below 0 while the sound runs ahead of the video */
} Cadence;

/* What to do about a frame. */
typedef struct {
    int64_t repeats; /* of the frame before it; for the first frame, of itself */
    bool is_left_out;
} CadenceStep;

/* Whether its packets can be repeated or left out. */
static inline bool codec_is_intra_only(enum AVCodecID codec)
{
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec);
    return descriptor && (descriptor->props & AV_CODEC_PROP_INTRA_ONLY);
}

/* `lead` is how long the output runs before its first frame, in microseconds. */
Cadence cadence_start(const Source *source, const AVOutputFormat *container, int64_t first_pts, int64_t lead);

/* Reports the loss, if the frame is off the grid. Give it the end of the last frame too. */
bool cadence_step(Cadence *cadence, int64_t pts, bool is_end, CadenceStep *step, Error *error);

typedef struct {
    int64_t pts, duration;
} FrameTime;

/* Call it for every frame that is written, repeats too. Gives the time to write, which is mostly `own`. */
FrameTime cadence_place(Cadence *cadence, FrameTime own);

#endif
