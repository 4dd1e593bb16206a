"""VapourSynth clips from arrays, and back."""

import numpy as np
import vapoursynth as vs
from program import frame_hash


def clip_of(frames, clip_format, on_request=lambda index: None, **properties):
    height, width = frames[0][0].shape
    blank = vs.core.std.BlankClip(width=width, height=height, format=clip_format, length=len(frames))

    def fill(n, f):
        on_request(n)
        frame = f.copy()
        frame.props.update(properties)
        for index, plane in enumerate(frames[n]):
            np.copyto(np.asarray(frame[index]), plane)
        return frame

    return blank.std.ModifyFrame(blank, fill)


def filtered(clip, **options):
    """Without a cache, which would answer for the plugin."""
    result = vs.core.nr.Filter(clip, **{"route": "cpu", **options})
    vs.core.std.SetVideoCache(result, mode=0)
    return result


def planes_of(frame):
    return [np.array(plane) for plane in frame]


def clip_hashes(clip, order=None):
    """In the order asked for, one request at a time."""
    return [frame_hash(planes_of(clip.get_frame(index))) for index in order or range(len(clip))]
