"""From R'G'B' to the forms in which users have their files, and through their codecs."""

import cv2
import numpy as np
from common.video import (
    BT601,
    BT709,
    JPEG,
    Floats,
    Format,
    Samples,
    ffmpeg,
    from_planar,
    raw_input,
    raw_output,
    to_bytes,
    to_planar,
)
from numpy.random import Generator


def video_format(random: Generator) -> Format:
    return Format(BT601 if random.random() < 0.5 else BT709)


def with_half_chroma(frame: Samples, interpolation: int) -> Floats:
    side = len(frame)
    small = cv2.resize(frame, (side // 2, side // 2), interpolation=cv2.INTER_AREA)
    result = np.asarray(cv2.resize(small, (side, side), interpolation=interpolation), np.float32)
    result[..., 0] = frame[..., 0]
    return result


def to_codes(clip: Samples, form: Format) -> Floats:
    """Not yet rounded."""
    clip = np.asarray(clip, np.float32)
    if not form.luma_weights:
        return clip
    matrix = np.c_[form.to_codes.T / 255, form.zero]
    return np.stack([with_half_chroma(cv2.transform(frame, matrix), cv2.INTER_NEAREST) for frame in clip])


def to_rgb(clip: Floats, form: Format, interpolation: int) -> Floats:
    matrix = 255 * np.c_[form.to_rgb.T, -form.zero @ form.to_rgb]
    return rounded(
        np.stack([cv2.transform(with_half_chroma(frame, interpolation), matrix) for frame in clip])
    )


def rounded(codes: Samples, depth: int = 8) -> Floats:
    steps = 1 << depth - 8
    return np.asarray(np.rint(codes.clip(0, 255) * steps) / steps, np.float32)


def x264(random: Generator, low: float, high: float) -> str:
    preset = random.choice(["veryfast", "medium", "medium"])
    return f"-c:v libx264 -preset {preset} -crf {random.uniform(low, high):.1f}"


def x265(random: Generator, low: float, high: float) -> str:
    alone = "-x265-params pools=none:frame-threads=1:log-level=error"
    return f"-c:v libx265 -preset veryfast {alone} -crf {random.uniform(low, high):.1f}"


def older_codec(random: Generator, low: int, high: int) -> str:
    """MPEG-4 or MPEG-2, which leave their blocks and ringing unfiltered."""
    codec = random.choice(["mpeg4", "mpeg4 -flags +mv4 -mpeg_quant 1", "mpeg2video"], p=[0.5, 0.25, 0.25])
    order = f"-bf {random.integers(3)} -g {random.choice([12, 250])}"
    return f"-c:v {codec} {order} -q:v {random.integers(low, high + 1)}"


def recoded(clip: Floats, encoder: str, depth: int = 8) -> Floats:
    side, steps = clip.shape[1], 1 << depth - 8
    pixel_format, sample = ("yuv420p", "u1") if depth == 8 else (f"yuv420p{depth}le", "<u2")
    planes = to_planar(np.rint(clip.clip(0, 255) * steps).astype(sample))
    coded = ffmpeg([*raw_input(pixel_format, side, side), *encoder.split(), "-f", "nut"], planes)
    decoded = ffmpeg(["-f", "nut", "-i", "-", *raw_output(pixel_format)], coded)
    return np.asarray(from_planar(decoded, side, side, sample) / np.float32(steps), np.float32)


def recoded_and_cropped(random: Generator, clip: Floats, encoder: str) -> Floats:
    """Half of the time, the codec's blocks are off the picture's grid."""
    y, x = 2 * random.integers(8, size=2) * int(random.integers(2))
    if not x and not y:
        return recoded(clip, encoder)
    padded = np.pad(clip, ((0, 0), (y, 16 - y), (x, 16 - x), (0, 0)), "symmetric")
    return recoded(padded, encoder)[:, y : y + clip.shape[1], x : x + clip.shape[2]]


def through_jpeg(pictures: Samples, qualities: list[int], form: Format) -> Floats:
    """From R'G'B', to the files' own planes if `form` is JPEG, or else back to R'G'B'."""
    files = [
        cv2.imencode(".jpg", to_bytes(picture)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        for picture, quality in zip(pictures, qualities, strict=True)
    ]
    if form != JPEG:
        return np.array([cv2.imdecode(file, cv2.IMREAD_COLOR) for file in files], np.float32)[..., ::-1]
    data = ffmpeg(["-f", "mjpeg", "-i", "-", *raw_output("yuvj420p")], b"".join(map(bytes, files)))
    return from_planar(data, pictures.shape[1], pictures.shape[1]).astype(np.float32)
