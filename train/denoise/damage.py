"""Pairs of a damaged clip and its truth, in the forms in which users have them."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scenes import HEIGHT, WIDTH, log_uniform
from video import (
    BT601,
    BT709,
    JPEG,
    RGB,
    Codes,
    Floats,
    Format,
    ffmpeg,
    from_planar,
    raw_input,
    raw_output,
    to_bytes,
    to_planar,
)


class Pair(NamedTuple):
    source: Codes
    truth: Codes
    form: Format


def map_chroma(frame: Codes, interpolation: int) -> Codes:
    """Halves the chroma, and enlarges it again."""
    small = cv2.resize(frame, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
    result = np.asarray(cv2.resize(small, (WIDTH, HEIGHT), interpolation=interpolation), np.uint8)
    result[..., 0] = frame[..., 0]
    return result


def to_yuv(clip: Codes, form: Format) -> Codes:
    matrix = np.c_[form.to_codes.T / 255, form.zero]
    return np.stack(
        [map_chroma(np.asarray(cv2.transform(frame, matrix)), cv2.INTER_NEAREST) for frame in clip]
    )


def to_rgb(clip: Codes, form: Format, interpolation: int) -> Codes:
    matrix = 255 * np.c_[form.to_rgb.T, -form.zero @ form.to_rgb]
    return np.stack([cv2.transform(map_chroma(frame, interpolation), matrix) for frame in clip])


def recode(clip: Codes, encoder: str) -> Codes:
    coded = ffmpeg([*raw_input("yuv420p", WIDTH, HEIGHT), *encoder.split(), "-f", "nut"], to_planar(clip))
    return from_planar(ffmpeg(["-i", "-", *raw_output("yuv420p")], coded), WIDTH, HEIGHT)


def x264(random: Generator, low: float, high: float) -> str:
    preset = random.choice(["veryfast", "medium", "medium"])
    return f"-c:v libx264 -preset {preset} -crf {random.uniform(low, high):.1f}"


def master(random: Generator, clip: Codes) -> Pair:
    """What passes for clean video. Its faint grain, soft colours and light compression must all stay."""
    form = Format(BT601 if random.random() < 0.6 else BT709)
    if random.random() < 0.3:
        grain = random.standard_normal((*clip.shape[:3], 1), np.float32)
        clip = to_bytes(clip + grain * np.float32(random.uniform(0.4, 1.8)))
    planes = to_yuv(clip, form)
    if random.random() < 0.3:
        width = log_uniform(random, 0.7, 2)
        blurred = np.stack([cv2.GaussianBlur(frame, (0, 0), width) for frame in clip])
        planes[..., 1:] = to_yuv(blurred, form)[..., 1:]
    for _ in range(random.choice(3, p=[0.42, 0.48, 0.1])):
        older = f"-c:v mpeg4 -q:v {random.integers(2, 7)}"
        planes = recode(planes, x264(random, 15, 27) if random.random() < 0.7 else older)
    return Pair(planes, planes, form)


def as_rgb(random: Generator, pair: Pair) -> Pair:
    """As another program would decode it."""
    interpolation = int(random.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
    truth = to_rgb(pair.truth, pair.form, interpolation)
    return Pair(
        truth if pair.source is pair.truth else to_rgb(pair.source, pair.form, interpolation), truth, RGB
    )


def rgb_master(random: Generator, clip: Codes) -> Codes:
    return clip if random.random() < 0.35 else as_rgb(random, master(random, clip)).truth


def noise_level(random: Generator) -> np.float32:
    return np.float32(log_uniform(random, 3, 45) if random.random() < 0.35 else log_uniform(random, 8, 30))


def clean(random: Generator, clip: Codes) -> Pair:
    if random.random() < 0.5:
        return master(random, clip)
    truth = rgb_master(random, clip)
    return Pair(truth, truth, RGB)


def rgb_noise(random: Generator, clip: Codes) -> Pair:
    truth = rgb_master(random, clip)
    return Pair(
        to_bytes(truth + noise_level(random) * random.standard_normal(truth.shape, np.float32)), truth, RGB
    )


def sensor_noise(random: Generator, clip: Codes) -> Pair:
    """Shot and read noise in linear light, smeared over pixels and colours as demosaicing does."""
    noise: Floats = random.standard_normal(clip.shape, np.float32)
    shared = np.float32(random.uniform(0, 0.8) * random.choice([0, 1]))
    noise = (1 - shared) * noise + shared * noise[..., 1:2]
    if random.random() < 0.6:
        width = random.uniform(0.4, 0.9)
        noise = np.stack([cv2.GaussianBlur(frame, (0, 0), width) for frame in noise])
    light = (np.arange(256) / 255) ** 2.2
    spread = np.sqrt(light + log_uniform(random, 0.002, 0.1)) / (light + 0.01) ** (1.2 / 2.2)
    if random.random() < 0.4:  # or as if the codes were linear
        spread = np.sqrt(np.arange(256) + log_uniform(random, 3, 100))
    spread *= log_uniform(random, 3, 22) / (spread[110] * noise[0].std())
    noisy = to_bytes(clip + spread.astype(np.float32)[clip] * noise)
    if random.random() < 0.5:
        return Pair(noisy, clip, RGB)
    form = Format(BT709)
    return Pair(to_yuv(noisy, form), to_yuv(clip, form), form)


def plane_noise(random: Generator, clip: Codes) -> Pair:
    _, truth, form = master(random, clip)
    samples = np.frombuffer(to_planar(truth), np.uint8).reshape(len(truth), 6, -1)
    chroma = random.choice([1, 1, 1, 1, 0, random.uniform(0.25, 1), random.uniform(0.25, 1)])
    spread = (
        np.array([1, 1, 1, 1, chroma, chroma], np.float32)[:, None] * noise_level(random) * np.float32(0.8)
    )
    noisy = to_bytes(samples + spread * random.standard_normal(samples.shape, np.float32))
    pair = Pair(from_planar(noisy.tobytes(), WIDTH, HEIGHT), truth, form)
    return as_rgb(random, pair) if random.random() < 0.15 else pair


def jpeg(random: Generator, clip: Codes) -> Pair:
    truth = rgb_master(random, clip)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(log_uniform(random, 10, 45))]
    files = [cv2.imencode(".jpg", frame[..., ::-1], quality)[1] for frame in truth]
    if random.random() < 0.4:
        return Pair(
            np.stack([np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))[..., ::-1] for file in files]),
            truth,
            RGB,
        )
    planes = to_yuv(truth, JPEG)
    if random.random() < 0.3:  # FFmpeg's encoder has other tables
        encoder = ["-c:v", "mjpeg", "-q:v", str(random.integers(10, 28)), "-f", "mjpeg"]
        coded = ffmpeg([*raw_input("yuvj420p", WIDTH, HEIGHT), *encoder], to_planar(planes))
    else:
        coded = b"".join(file.tobytes() for file in files)
    decoded = ffmpeg(["-f", "mjpeg", "-i", "-", *raw_output("yuvj420p")], coded)
    pair = Pair(from_planar(decoded, WIDTH, HEIGHT), planes, JPEG)
    return as_rgb(random, pair) if random.random() < 0.25 else pair


def h264(random: Generator, clip: Codes) -> Pair:
    _, truth, form = master(random, clip)
    pair = Pair(recode(truth, x264(random, 31, 40)), truth, form)
    return as_rgb(random, pair) if random.random() < 0.3 else pair


def compressed_noise(random: Generator, clip: Codes) -> Pair:
    """What a camera records in poor light."""
    form = Format(BT709)
    noise = np.float32(random.uniform(8, 25)) * random.standard_normal(clip.shape, np.float32)
    return Pair(recode(to_yuv(to_bytes(clip + noise), form), x264(random, 14, 25)), to_yuv(clip, form), form)


class Kind(NamedTuple):
    make: Callable[[Generator, Codes], Pair]
    share: float  # of the clips
    importance: float  # in the loss


# Little can be gained on H.264, so that little counts for more.
KINDS = (
    Kind(clean, 0.11, 0.8),
    Kind(rgb_noise, 0.34, 1),
    Kind(sensor_noise, 0.04, 1),
    Kind(plane_noise, 0.30, 1),
    Kind(jpeg, 0.09, 1),
    Kind(h264, 0.10, 1.5),
    Kind(compressed_noise, 0.02, 1),
)
