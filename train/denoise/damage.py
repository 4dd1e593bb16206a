"""Pairs of a damaged clip and its truth, of each kind that the denoiser learns."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from common.video import BT2020, JPEG, RGB, Codes, Floats, Format, to_bytes
from numpy.random import Generator

from . import camera
from .camera import Camera
from .chance import blurred, log_uniform, smooth_field, sometimes
from .coding import (
    older_codec,
    recoded,
    recoded_and_cropped,
    rounded,
    through_jpeg,
    to_codes,
    to_rgb,
    video_format,
    x264,
    x265,
)
from .scenes import Taste
from .textures import as_small_tiles, in_few_colours


class Pair(NamedTuple):
    source: Floats  # codes at the scale of 8 bits
    truth: Floats
    form: Format


def white_noise(random: Generator, shape: tuple[int, ...]) -> Floats:
    return random.standard_normal(shape, np.float32)


def noise_level(random: Generator) -> float:
    low, high = random.choice([(2, 16), (16, 34), (34, 58)], p=[0.17, 0.63, 0.2])
    return log_uniform(random, low, high)


def soft_codes(clip: Codes, width: float, form: Format) -> Floats:
    return to_codes(np.stack([blurred(frame, width) for frame in clip]), form)


def master(random: Generator, clip: Codes) -> Pair:
    """What passes for clean video. Its faint grain, softness and light compression must all stay."""
    form = video_format(random)
    softness = sometimes(random, 0.25, 0.45, 0.9)
    planes = soft_codes(clip, softness, form)
    if width := sometimes(random, 0.3, 0.7, 2):
        planes[..., 1:] = soft_codes(clip, width, form)[..., 1:]
    if grain := sometimes(random, 0.25, 0.4, 1.4):
        planes[..., 0] += grain * white_noise(random, clip.shape[:3])
    for _ in range(random.choice(3, p=[0.42, 0.5, 0.08])):
        encoder = x264(random, 15, 28) if random.random() < 0.65 else older_codec(random, 2, 7)
        planes = recoded_and_cropped(random, planes, encoder)
    planes = rounded(planes)
    return Pair(planes, planes, form)


def as_rgb(random: Generator, pair: Pair) -> Pair:
    """As another program would decode it."""
    interpolation = int(random.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
    truth = to_rgb(pair.truth, pair.form, interpolation)
    source = truth if pair.source is pair.truth else to_rgb(pair.source, pair.form, interpolation)
    return Pair(source, truth, RGB)


def rgb_master(random: Generator, clip: Codes) -> Floats:
    return clip.astype(np.float32) if random.random() < 0.2 else as_rgb(random, master(random, clip)).truth


def clean(random: Generator, clip: Codes) -> Pair:
    if random.random() < 0.6:
        return master(random, clip)
    truth = rgb_master(random, clip)
    return Pair(truth, truth, RGB)


def darkened(random: Generator, clip: Codes) -> Floats:
    """With a mean of a few 8-bit codes at most."""
    shades = (clip / np.float32(255)) ** float(random.choice([1, 1, 2.2]))
    mean = log_uniform(random, 0.15, 1.5) if random.random() < 0.8 else log_uniform(random, 1.5, 10)
    return np.asarray(shades * (mean / max(float(shades.mean()), 0.02)), np.float32).clip(0, 255)


def clean_but_worn(random: Generator, clip: Codes) -> Pair:
    """Soft, and visibly compressed. That is how camera noise looks after a codec, so it is easily taken for it."""
    if level := sometimes(random, 0.25, 0.7, 2):  # no real camera's picture is without
        clip = to_bytes(shot(random, clip, level, is_processed=True))
    form, width = video_format(random), sometimes(random, 0.45, 0.5, 1.3)
    planes = soft_codes(clip, width, form)
    for _ in range(1 + (random.random() < 0.3)):
        encoder = older_codec(random, 3, 11) if random.random() < 0.6 else x264(random, 22, 33)
        planes = recoded_and_cropped(random, planes, encoder)
    return Pair(planes, planes, form)


def dark(random: Generator, clip: Codes) -> Pair:
    """Clean, and of 10 or 16 bits."""
    form, depth = (RGB, 16) if random.random() < 0.7 else (video_format(random), 10)
    codes = rounded(to_codes(darkened(random, clip), form), depth)
    return Pair(codes, codes, form)


def shot(random: Generator, clip: Codes, level: float, *, is_processed: bool) -> Floats:
    if is_processed:
        return Camera(random, is_processed=True).finish(clip, level)
    other = camera.gamma(random.uniform(2, 2.5), log_uniform(random, 0.0005, 0.02))
    curve, lights = camera.srgb() if random.random() < 0.6 else other
    if random.random() < 0.8:
        return camera.converted_raw(random, lights[clip], curve, level)
    return Camera(random, is_processed=False).record(lights[clip], curve, level)


def camera_video(random: Generator, clip: Codes) -> Pair:
    is_processed = random.random() < 0.4
    level = log_uniform(random, 3.5, 14) if is_processed else log_uniform(random, 5.5, 19)
    noisy = shot(random, clip, level, is_processed=is_processed)
    form, codec = video_format(random), random.random()
    if codec < 0.07:
        return Pair(rounded(noisy), clip.astype(np.float32), RGB)
    source = to_codes(noisy, form)
    if codec > 0.13:
        # Where a codec leaves nothing of the noise, the pair would teach only to undo the codec.
        crf = min(21 + 0.6 * level, 28)
        encoder = x264(random, 18, crf) if codec > 0.27 else x265(random, 19, crf)
        source = recoded(source, older_codec(random, 2, 5) if codec < 0.17 and level > 8 else encoder)
    pair = Pair(rounded(source), to_codes(clip, form), form)
    return as_rgb(random, pair) if random.random() < 0.06 else pair


def camera_hdr(random: Generator, clip: Codes) -> Pair:
    """PQ or log, of 10 bits."""
    light, curve = (
        camera.with_highlights(random, clip),
        camera.pq if random.random() < 0.8 else camera.logarithm,
    )
    truth, form = curve(light), Format(BT2020)
    origin, level = random.random(), log_uniform(random, 2.5, 16)
    if origin < 0.25:
        noisy = truth + 0.75 * level * white_noise(random, clip.shape)
    elif origin < 0.55:
        noisy = camera.converted_raw(random, light, curve, 0.6 * level)
    else:
        noisy = Camera(random, is_processed=random.random() < 0.5).record(light, curve, level)
    source = to_codes(noisy, form)
    if random.random() < 0.4:
        source = recoded(source, x265(random, 14, 24), 10)
    return Pair(rounded(source, 10), to_codes(truth, form), form)


def render(random: Generator, clip: Codes) -> Pair:
    """A path tracer's noise: in proportion to the light, skewed, and mostly shared by the colours."""
    light = camera.with_highlights(random, clip) * log_uniform(random, 0.3, 4)
    spread = log_uniform(random, 0.06, 0.6) * np.exp(0.3 * smooth_field(random, 5, 1, clip.shape[1:]))
    shared = float(random.choice([0, random.uniform(0.5, 1)]))
    noise = shared**0.5 * white_noise(random, (*clip.shape[:3], 1))
    noise = spread * (noise + (1 - shared) ** 0.5 * white_noise(random, clip.shape))
    if random.random() < 0.6:
        noisy = light * np.exp(noise - spread**2 / 2)
    else:
        noisy = light + noise * np.sqrt(light * light.mean()) * 0.6
    return Pair(camera.logarithm(noisy), camera.logarithm(light), RGB)


def rgb_noise(random: Generator, clip: Codes) -> Pair:
    truth = rgb_master(random, clip)
    return Pair(rounded(truth + noise_level(random) * white_noise(random, truth.shape)), truth, RGB)


def plane_noise(random: Generator, clip: Codes) -> Pair:
    if random.random() < 0.45:  # on and near black or white, much of the noise is out of range
        clip, rows = clip.copy(), random.integers(clip.shape[1] // 4, clip.shape[1] + 1)
        shades = sometimes(random, 0.75, 2, 25) + clip[:, :rows] * np.float32(
            sometimes(random, 0.5, 0.02, 0.2)
        )
        clip[:, :rows] = to_bytes(shades if random.random() < 0.6 else 255 - shades)
    _, truth, form = master(random, clip)
    noise = white_noise(random, truth.shape) * (0.55 * noise_level(random))
    chroma = float(random.choice([1, 1, 1, 0, random.uniform(0.25, 1)]))
    noise[..., 1:] = chroma * noise[:, ::2, ::2, 1:].repeat(2, 1).repeat(2, 2)
    source = rounded(truth + noise)
    if random.random() < 0.2:
        source = recoded(source, x264(random, 16, 26))
    return Pair(source, truth, form)


def coarse_jpeg(random: Generator, clip: Codes) -> Pair:
    truth, form = rgb_master(random, clip), JPEG if random.random() < 0.5 else RGB
    qualities = [int(log_uniform(random, 10, 30))] * len(clip)
    return Pair(through_jpeg(truth, qualities, form), to_codes(truth, form), form)


def compressed(random: Generator, clip: Codes) -> Pair:
    form = video_format(random)
    truth = to_codes(clip, form)
    encoder = x264(random, 30, 40) if random.random() < 0.65 else older_codec(random, 8, 20)
    return Pair(recoded(truth, encoder), truth, form)


def jpeg_quality(random: Generator) -> int:
    """A camera's own; or what it is saved again with, which is most often libjpeg's default."""
    low, high = random.choice([(90, 100), (65, 90), (75, 76)], p=[0.45, 0.3, 0.25])
    return int(random.integers(low, high))


def photograph(random: Generator, picture: Codes) -> tuple[Floats, Codes]:
    """With its noise, and as the mean of many such shots would be."""
    if is_processed := random.random() < 0.9:
        picture = camera.smoothed_scene(random, picture)
    level = log_uniform(random, 2.3, 9) if is_processed else log_uniform(random, 3, 18)
    return shot(random, picture[None], level, is_processed=is_processed)[0], picture


def camera_photographs(random: Generator, pictures: Codes) -> Pair:
    noisy, scenes = zip(*(photograph(random, picture) for picture in pictures), strict=True)
    shots, pictures = np.stack(noisy), np.stack(scenes)
    form = JPEG if random.random() < 0.7 else RGB
    if form == RGB and random.random() < 0.3:
        return Pair(rounded(shots), pictures.astype(np.float32), RGB)
    qualities = [jpeg_quality(random) for _ in pictures]
    # Clean pictures keep such light compression, so noisy ones should not lose all of it either.
    truth = through_jpeg(pictures, qualities, form) if random.random() < 0.5 else to_codes(pictures, form)
    return Pair(through_jpeg(shots, qualities, form), truth, form)


def noisy_pictures(random: Generator, pictures: Codes) -> Pair:
    noise = [noise_level(random) * white_noise(random, picture.shape) for picture in pictures]
    for field, picture in zip(noise, pictures, strict=True):
        if (picture == picture[..., :1]).all() and random.random() < 0.7:  # grey has grey noise
            field[:] = field[..., :1] / 2
    return Pair(rounded(pictures + np.stack(noise)), pictures.astype(np.float32), RGB)


def clean_pictures(random: Generator, pictures: Codes) -> Pair:
    form = JPEG if random.random() < 0.25 else RGB
    if form == RGB and random.random() < 0.75:
        codes = pictures.astype(np.float32)
    else:
        codes = through_jpeg(pictures, random.integers(75, 98, len(pictures)).tolist(), form)
    return Pair(codes, codes, form)


def clean_textures(random: Generator, pictures: Codes) -> Pair:
    """Files of them are often small tiles, of few colours, or JPEGs."""
    if random.random() < 0.12:
        pictures = in_few_colours(random, pictures)
    if random.random() < 0.25:
        pictures = np.stack([as_small_tiles(random, picture) for picture in pictures])
    elif random.random() < 0.6:
        form = JPEG if random.random() < 0.25 else RGB
        codes = through_jpeg(pictures, random.integers(75, 98, len(pictures)).tolist(), form)
        return Pair(codes, codes, form)
    codes = pictures.astype(np.float32)
    return Pair(codes, codes, RGB)


def dark_pictures(random: Generator, pictures: Codes) -> Pair:
    codes = rounded(np.stack([darkened(random, picture) for picture in pictures]), 16)
    return Pair(codes, codes, RGB)


def split_screen(random: Generator, pair: Pair) -> Pair:
    """Undamaged on one side of a line."""
    edge = 2 * int(random.integers(pair.source.shape[1] // 8, pair.source.shape[1] * 3 // 8))
    source = np.concatenate([pair.source[:, :, :edge], pair.truth[:, :, edge:]], 2)
    return pair._replace(source=source)


def with_headroom(random: Generator, pair: Pair) -> Pair:
    """With true detail above white and below black, as many cameras record it. That must not be taken for noise."""
    gain, offset = (np.array([random.uniform(1.05, 1.4), 1, 1]), np.array([random.uniform(-25, 0), 0, 0]))
    source, truth = (rounded(codes * gain + offset) for codes in (pair.source, pair.truth))
    return Pair(source, truth, pair.form)


def small_picture(random: Generator, pair: Pair) -> Pair:
    """As nrfilter fills the field around one: mirrored once, and then with streaks of its first row and column."""
    side = pair.source.shape[1]
    places = np.arange(side)
    sizes = 2 * random.integers(side // 24, side // 4, 2)
    # The edge is doubled, unlike nrfilter's, so that each 2x2 pixels still share their chroma.
    rows, columns = (np.minimum(places, 2 * size - places - 1).clip(0) for size in sizes)
    return Pair(pair.source[:, rows][:, :, columns], pair.truth[:, rows][:, :, columns], pair.form)


class Kind(NamedTuple):
    make: Callable[[Generator, Codes], Pair]
    frequency: float  # among the clips, beside the other kinds'
    importance: float = 1  # in the loss
    taste: Taste = Taste()
    is_stills: bool = False
    is_dark: bool = False
    is_on_request: bool = False  # it is mended only above a strength of 1


FRAGILE = Taste(
    drawings=(0.02, 0.12, 0.12, 0.07, 0.1, 0.2),
    zooms=(0.65, 0.25, 0.1),
    candidates=4,
    textures=0.12,
    mottled=0.75,
)
# As a large sensor's pixels are.
MAGNIFIED = Taste(drawings=(0.17, 0.02, 0, 0.02, 0, 0.02), zooms=(0.2, 0.05, 0.75), candidates=3)

# White noise has the least to spare over simpler models, so it weighs most. A dark crop has a steep loss,
# and at full importance would drown the others' gradients; at 0.2 its mean drifts by 7%.
KINDS = (
    Kind(camera_video, 0.195, 1.25, Taste(still=0.35)),
    Kind(camera_photographs, 0.205, 3, MAGNIFIED, is_stills=True),
    Kind(camera_hdr, 0.013, 0.5),
    Kind(render, 0.004, 0.5),
    Kind(
        rgb_noise,
        0.37,
        5.8,
        Taste(
            (0.14, 0.005, 0.005, 0.03, 0.005, 0.005), still=0.45, candidates=3, footage=0.55, textures=0.01
        ),
    ),
    Kind(noisy_pictures, 0.004, is_stills=True),
    Kind(plane_noise, 0.03, 2),
    Kind(coarse_jpeg, 0.004, 1.3),
    Kind(compressed, 0.01, 1.3, is_on_request=True),
    Kind(clean, 0.022, 2.2, FRAGILE._replace(drawings=(0.03, 0.07, 0.06, 0.08, 0.06, 0.15))),
    Kind(clean_but_worn, 0.052, 2.6, Taste(candidates=3)),
    Kind(clean_pictures, 0.047, 3.6, FRAGILE, is_stills=True),
    Kind(clean_textures, 0.07, 9, FRAGILE._replace(footage=0, textures=1), is_stills=True),
    Kind(dark, 0.003, 0.6, is_dark=True),
    Kind(dark_pictures, 0.011, 0.6, FRAGILE, is_stills=True, is_dark=True),
)
