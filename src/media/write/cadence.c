#include "media/write/cadence.h"

/* A longer one is more likely a wrong timestamp, and its frames could fill the disk. */
enum { LONGEST_PAUSE_SECONDS = 600 };

static bool counts_frames(const Cadence *cadence)
{
    return name_in(cadence->container->name, COUNTING_CONTAINERS);
}

/* A bare stream, such as .h264, states only a rate. Headerless frames do not even do that. */
static bool is_bare_stream(const AVOutputFormat *container)
{
    return (container->flags & AVFMT_NOTIMESTAMPS) &&
           !name_in(container->name, "rawvideo,null,image2,image2pipe,avif");
}

Cadence cadence_start(const Source *source, const AVOutputFormat *container, int64_t first_pts, int64_t lead)
{
    Cadence cadence = {source, container, .can_repeat = true, .first_pts = first_pts};
    if (counts_frames(&cadence) && container->audio_codec != AV_CODEC_ID_NONE)
        cadence.filled = -av_rescale_q(FFMAX(lead, 0), AV_TIME_BASE_Q, av_inv_q(source->rate));
    return cadence;
}

static bool report_timing(const Cadence *cadence, const char *consequence, Error *error)
{
    const Source *source = cadence->source;
    const char *container = cadence->container->name;
    return loss_report(&source->media, LOSS_CHANGED, source->name, error,
                       "%s cannot hold a variable frame rate, so %s; -f matroska keeps the timing",
                       strcmp(container, "yuv4mpegpipe") ? container : "y4m", consequence);
}

static bool fill_grid(const Cadence *cadence, double frames_ahead, CadenceStep *step, Error *error)
{
    const Source *source = cadence->source;
    if (frames_ahead > LONGEST_PAUSE_SECONDS * av_q2d(source->rate))
        return FAIL(error, "%s cannot hold a pause of more than %d s: choose Matroska or MP4",
                    cadence->container->name, LONGEST_PAUSE_SECONDS);
    /* Up to a whole frame late is let pass, so that jitter does not repeat and drop frames by turns. */
    *step = (CadenceStep){frames_ahead > 0 ? llround(frames_ahead) : 0, frames_ahead < -1};
    if (cadence->filled < 0)
        return say_once(&source->media, LOG_NOTE, source->name, error,
                        "its sound starts before its video, so the first frame is held");
    if (!cadence->can_repeat && (step->repeats || step->is_left_out))
        return FAIL(
            error,
            "pieces with a variable frame rate can be joined into %s only if each frame stands alone: "
            "add -c prores_ks or the like, or choose Matroska or MP4",
            cadence->container->name);
    return report_timing(cadence, "frames are repeated or left out to keep the time", error);
}

bool cadence_step(Cadence *cadence, int64_t pts, bool is_end, CadenceStep *step, Error *error)
{
    const Source *source = cadence->source;
    const double place =
        (double)av_sat_sub64(pts, cadence->first_pts) * av_q2d(source->time_base) * av_q2d(source->rate);
    const double frames_ahead = place - (double)cadence->filled;
    *step = (CadenceStep){0};
    /* Half a frame is past any rounding of timestamps. */
    if (fabs(frames_ahead) <= 0.5 || (is_end && frames_ahead < 1))
        return true;
    if (counts_frames(cadence))
        return fill_grid(cadence, frames_ahead, step, error);
    if (!name_in(cadence->container->name, "avi"))
        return is_end || !is_bare_stream(cadence->container) ||
               report_timing(cadence, "its time is bent", error);
    /* AVI has empty frames for a pause, but no room between two frames. */
    if (frames_ahead < 0)
        return report_timing(cadence, "some frames come late", error);
    cadence->filled = llround(fmin(place, INT32_MAX));
    return true;
}

FrameTime cadence_place(Cadence *cadence, FrameTime own)
{
    const Source *source = cadence->source;
    const int64_t number = cadence->filled++;
    if (!counts_frames(cadence))
        return own;
    const int64_t start = av_rescale_q(number, av_inv_q(source->rate), source->time_base);
    const int64_t end = av_rescale_q(number + 1, av_inv_q(source->rate), source->time_base);
    return (FrameTime){av_sat_add64(cadence->first_pts, start), end - start};
}
