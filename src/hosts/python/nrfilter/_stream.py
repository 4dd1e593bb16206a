"""Frames in, and results out."""

import itertools
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from nrfilter._library import Filter, Status
from nrfilter._pictures import Meaning, Picture, Pictures, frame_of

OptionValue = str | float | os.PathLike[str] | None


def process(
    frames: Iterable[ArrayLike],
    *,
    bgr: bool = False,
    depth: int | None = None,
    transfer: str | int | None = None,
    primaries: str | int | None = None,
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
        **options: Those of nrfilter(1) that concern the frames, with _ for -, like model="builtin@2",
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
    options = {"cache": _default_cache(), **options}
    texts = {name.encode(): _option_text(name, value) for name, value in options.items() if value is not None}
    return _run(Filter(texts), iter(frames), meaning)


def _default_cache() -> str:
    """The program's, so that both choose the same route."""
    given = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(given if os.path.isabs(given) else os.path.expanduser("~/.cache"), "nrfilter")


def _option_text(name: str, value: object) -> bytes:
    if isinstance(value, bool | np.bool_):
        return b"1" if value else b"0"
    # An absolute path cannot be taken for a built-in model's name, and survives a change of directory.
    text = os.fsencode(os.path.abspath(value) if isinstance(value, os.PathLike) else str(value))
    if b"\0" in text:
        raise ValueError(f"{name}: the value has a NUL in it")
    return text


def _run(stream: Filter, frames: Iterator[ArrayLike], meaning: Meaning) -> Generator[Picture, None, None]:
    with closing(stream):
        arrays = map(np.asarray, frames)
        first = next(arrays, None)
        if first is None:
            return
        pictures = Pictures(first, meaning)
        stream.open(pictures.format)
        inputs = map(pictures.to_library, itertools.chain([first], arrays), itertools.count())
        while True:
            try:
                picture = next(inputs, None)
            except Exception:
                # A bad frame or a broken source ends the clip, and does not cost the frames before it.
                yield from _last_results(stream, pictures)
                raise
            if picture is None:
                break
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
