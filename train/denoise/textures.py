"""Clean textures at their own size, as games and wallpapers have them, and as near to noise as such pictures come.

A denoiser that never meets these judges by colour alone: faint blotches of it, and any grain above them must go.
But a camera's blotches are about as strong as its grain, which has no direction, and white noise is alike in all colours.
"""

import cv2
import numpy as np
from common.video import Codes, ffmpeg, raw_input, raw_output, to_bytes
from numpy.random import Generator

from .camera import LUMA
from .chance import blurred, log_uniform, smooth_field, sometimes
from .graphics import SIDE, colour_of, resized
from .surfaces import tiled

FAINTEST_GRAIN = 1.8  # in codes
STRONGEST_BLOTCHES = 0.45  # beside the grain; real cameras' noise has more


def repeated(random: Generator, texture: Codes) -> Codes:
    """A file's texture, mostly pixel for pixel. A large one may be shrunk, which makes its grain finer."""
    if min(texture.shape[:2]) >= 256 and random.random() < 0.6:
        scale = log_uniform(random, 0.25, 0.8)
        texture = resized(texture, *(round(size * scale) for size in texture.shape[1::-1]))
    shift = [int(random.integers(size)) for size in texture.shape[:2]]
    return np.asarray(tiled(np.roll(texture, shift, (0, 1))), np.uint8)


def plain(random: Generator, photograph: Codes) -> Codes:
    colour = np.array(colour_of(random, photograph)) * random.uniform(0.6, 1) + random.uniform(25, 70)
    return np.full((SIDE, SIDE, 3), colour.clip(0, 235), np.uint8)


def dyed(random: Generator, texture: Codes, photograph: Codes) -> Codes:
    """Its relief alone, on a plain colour."""
    luma = texture @ LUMA
    relief = luma - blurred(luma, log_uniform(random, 1, 8))
    relief *= log_uniform(random, 4, 18) / (relief.std() + 0.5)
    return to_bytes(plain(random, photograph) * random.uniform(0.6, 1) + relief[..., None])


def mottled(random: Generator, texture: Codes) -> Codes:
    """With faint blotches of colour that do not follow its grain, as paint, a scanner or a JPEG leaves them."""
    picture = texture.astype(np.float32)
    luma = picture @ LUMA
    grain = np.sqrt(blurred(np.minimum((luma - blurred(luma, 1.5)) ** 2, 400), 6))
    blotches = blurred(random.standard_normal(picture.shape, np.float32), log_uniform(random, 1, 4))
    broad = smooth_field(random, int(random.integers(12, 48)), 3, picture.shape)
    blotches += np.float32(sometimes(random, 0.5, 0.3, 2) * blotches.std()) * broad
    blotches -= (blotches @ LUMA)[..., None]
    spread = np.minimum(grain * random.uniform(0.1, STRONGEST_BLOTCHES), random.uniform(1.5, 2.6))
    # On plain or dark parts they would be just what a camera leaves.
    spread *= (grain - FAINTEST_GRAIN).clip(0, 1) * (blurred(luma, 6) / 30 - 1).clip(0, 1)
    return to_bytes(picture + blotches * spread[..., None] / (blotches - blurred(blotches, 4)).std())


def speckled(random: Generator, ground: Codes) -> Codes:
    """Sand as an artist makes it: each pixel of its own tint, from a palette or mainly along one line of colours."""
    shape, directions = ((SIDE, SIDE, 3), np.linalg.qr(random.normal(0, 1, (3, 3)) + [[0.7, 0, 0]] * 3)[0].T)
    spreads = log_uniform(random, 7, 32) * np.array([1, random.uniform(0.1, 0.5), random.uniform(0.03, 0.3)])
    grains = blurred(random.standard_normal(shape, np.float32), sometimes(random, 0.6, 0.35, 0.6))
    grains = grains / grains.std() + sometimes(random, 0.5, 0.1, 0.5) * smooth_field(random, 90, 3, shape)
    if random.random() < 0.3:
        palette = random.standard_normal((int(random.integers(4, 24)), 3), np.float32)
        places = (grains[..., 0] / 5 + 0.5) * len(palette)
        grains = palette[palette[:, 0].argsort()][places.astype(int).clip(0, len(palette) - 1)]
    return to_bytes(ground + np.asarray(cv2.transform(grains, directions.T * spreads)))


def in_few_colours(random: Generator, pictures: Codes) -> Codes:
    """As GIFs and small PNGs are: each with a palette of its own, and mostly dithered."""
    side, dither = pictures.shape[1], random.choice(["floyd_steinberg", "sierra2_4a", "none"])
    palette = f"palettegen={int(log_uniform(random, 16, 256))}:stats_mode=single"
    graph = f"split[a][b];[a]{palette}[p];[b][p]paletteuse={dither}:new=1"
    data = ffmpeg([*raw_input("rgb24", side, side), "-vf", graph, *raw_output("rgb24")], pictures.tobytes())
    return np.frombuffer(data, np.uint8).reshape(pictures.shape)


def as_small_tiles(random: Generator, picture: Codes) -> Codes:
    """Four of its parts, each padded as nrfilter pads a small picture. One alone would be too little of a crop."""
    half, result = len(picture) // 2, picture.copy()
    places = np.arange(half)
    for y, x in ((0, 0), (0, half), (half, 0), (half, half)):
        size = int(random.choice([1, 2, 2, 3, 3, 4])) * half // 8
        order = np.minimum(places, 2 * size - places - 2).clip(0)
        result[y : y + half, x : x + half] = picture[y + order][:, x + order]
    return result
