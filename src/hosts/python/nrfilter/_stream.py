"""Frames in, and results out."""

import itertools
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from nrfilter._library import Filter, Status
from nrfilter._masks import Masks, MaskValue
from nrfilter._options import Pass, option_texts
from nrfilter._pictures import Meaning, Picture, Pictures, frame_of

OptionValue = str | float | os.PathLike[str] | None


def process(
    frames: Iterable[ArrayLike],
    *,
    bgr: bool = False,
    depth: int | None = None,
    transfer: str | int | None = None,
    primaries: str | int | None = None,
    mask: MaskValue | None = None,
    control_mask: MaskValue | None = None,
    then: Pass | Sequence[Pass] | None = None,
    **options: OptionValue,
) -> Generator[Picture, None, None]:
    """Yields a new array for each frame, in order, with the frame's shape and type.

    It reads a few frames ahead, and copies each, so the caller may fill one array again and again.

    Args:
        frames: Arrays of height x width x 3 (RGB), x 4 (RGBA) or x 1 (grey, for which the last axis may be left
            out). All have one shape, and one type: uint8, uint16 or a float, for which white is 1.
        bgr: The channels are in OpenCV's order.
        depth: How many low bits of a uint16 are used, from 9 to 16.
        transfer: "srgb", "bt709", "linear", "pq", "hlg" or a code of H.273. As in the program, integers are
            taken for display values, and floats for linear light. For integers divided by 255, give "srgb".
        primaries: "bt709", "bt2020", "p3" or a code of H.273.
        mask: Where to filter, from black to white or from False to True. One array of any size holds for all
            frames. An iterable, or an array with four axes, has a picture for each frame.
        control_mask: The same, whose red, green and blue scale intensity, tone and structure.
        then: A further pass, or a list of them. Each is a model, or a dict with "model" and its own options.
        **options: Those of nrfilter(1) that concern the frames, with _ for -, like model="builtin@3",
            exact=True or color_strength=0. None stands for the default.

    Raises:
        ValueError, TypeError: An option or a frame is bad. The options are checked at once.
        UnavailableError: The route or the GPU is missing, too small, or was lost.
        Error: Any other failure, such as a missing model.
    """
    # Its rows would pass for grey frames.
    if getattr(frames, "ndim", 4) != 4:
        raise ValueError(
            "frames is one array, but not count x height x width x channels; put a picture in a list"
        )
    meaning = Meaning.parse(bgr, depth, transfer, primaries)
    masks = Masks(bgr)
    texts = option_texts({"mask": mask, "control_mask": control_mask, "then": then, **options}, masks)
    return _run(Filter(texts), iter(frames), meaning, masks)


def _run(
    stream: Filter, frames: Iterator[ArrayLike], meaning: Meaning, masks: Masks
) -> Generator[Picture, None, None]:
    with closing(stream):
        arrays = map(np.asarray, frames)
        first = next(arrays, None)
        if first is None:
            return
        pictures = Pictures(first, meaning)
        stream.open(pictures.format)
        inputs = map(pictures.to_library, itertools.chain([first], arrays), itertools.count())
        for index in itertools.count():
            try:
                picture = next(inputs, None)
                if picture is None:
                    break
                masks.set_for_frame(stream, index)
            except Exception:
                # A bad frame or mask, or a broken source, ends the clip, and does not cost the frames before it.
                yield from _last_results(stream, pictures)
                raise
            # The caller may change `picture` once it runs again, so results wait until that is sent.
            results = []
            while stream.send(frame_of(picture)) == Status.AGAIN:
                results.append(next(_results(stream, pictures)))
            yield from results
        yield from _last_results(stream, pictures)


def _results(stream: Filter, pictures: Pictures) -> Iterator[Picture]:
    """Those that need no more frames."""
    while stream.receive(frame_of(result := pictures.new_result())) == Status.OK:
        yield pictures.from_library(result)


def _last_results(stream: Filter, pictures: Pictures) -> Iterator[Picture]:
    stream.send(None)
    return _results(stream, pictures)
