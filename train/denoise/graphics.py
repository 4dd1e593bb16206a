"""Drawn textures: what photographs lack, and what is easily taken for noise. Each borrows from a photograph."""

import string

import cv2
import numpy as np
from common.video import Codes, Floats, to_bytes
from numpy.random import Generator

from .chance import blurred, log_uniform, smooth_field, sometimes

SIDE = 384
LETTERS = list(string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits + " " * 18 + ".,:/-_()")


def resized(picture: Codes, width: int, height: int, interpolation: int = cv2.INTER_AREA) -> Codes:
    return np.asarray(cv2.resize(picture, (width, height), interpolation=interpolation), np.uint8)


def colour_of(random: Generator, photograph: Codes) -> list[int]:
    is_borrowed = random.random() < 0.8
    colour = random.choice(photograph.reshape(-1, 3)) if is_borrowed else random.integers(0, 256, 3)
    return [int(value) for value in colour]


def words(random: Generator, length: int) -> str:
    return "".join(random.choice(LETTERS, length))


def with_lattice(random: Generator, canvas: Codes) -> Codes:
    """Bright bars on a dark ground or the reverse, as of a fence, tiles or windows."""
    canvas = canvas // 4 if random.random() < 0.6 else canvas
    ink, width = random.integers(170, 256), int(log_uniform(random, 2, 12))
    across, down = (width + int(log_uniform(random, 8, 90)) for _ in range(2))
    places = np.arange(len(canvas))
    canvas[places % down < width] = canvas[:, places % across < width] = ink
    return canvas if random.random() < 0.6 else np.asarray(255 - canvas, np.uint8)


def shapes(random: Generator, photograph: Codes) -> Codes:
    """Dead leaves, with straight edges and lettering."""
    side = 1024
    canvas = np.full((side, side, 3), colour_of(random, photograph), np.uint8)
    for _ in range(int(log_uniform(random, 30, 1200))):
        colour, shape = colour_of(random, photograph), random.random()
        centre, radius = random.integers(0, side, 2), min(12 / random.random() ** 0.8, 400)
        corners = (centre + radius * random.standard_normal((3, 2))).astype(np.int32)
        if shape < 0.35:
            cv2.circle(canvas, centre.tolist(), int(radius), colour, -1)
        elif shape < 0.55:
            cv2.fillConvexPoly(canvas, corners, colour)
        elif shape < 0.75:
            cv2.rectangle(canvas, corners[0].tolist(), corners[1].tolist(), colour, -1)
        elif shape < 0.9:
            end = 4 * corners[0] - 3 * centre
            cv2.line(canvas, centre.tolist(), end.tolist(), colour, int(random.integers(1, 8)))
        else:
            font = int(random.integers(5))
            cv2.putText(canvas, words(random, 8), centre.tolist(), font, min(radius / 20, 5), colour, 3)
    if random.random() < 0.3:
        canvas = with_lattice(random, canvas)
    small = resized(canvas, SIDE, SIDE)
    mottle = random.uniform(0, 0.03) * smooth_field(random, 120, 1, small.shape)
    return to_bytes(small * (1 + 0.08 * smooth_field(random, 6, 1, small.shape) + mottle))


def write_lines(random: Generator, panel: Codes, ink: list[int]) -> None:
    """Text that is jagged, smoothed, or smoothed for each of a display's coloured stripes."""
    height, width, _ = panel.shape
    fineness, size = int(random.choice([1, 3, 3])), log_uniform(random, 0.3, 0.8)
    mask = np.zeros((fineness * height, fineness * width), np.uint8)
    font, pitch = int(random.integers(4)), int(size * fineness * random.uniform(28, 50))
    weight = int(random.integers(2, 5)) if fineness > 1 else 1
    for y in range(pitch, len(mask), pitch):
        line = words(random, int(random.integers(90)))
        cv2.putText(mask, line, (6, y), font, size * fineness, [255], weight)
    cover = resized(mask, width, height)[..., None]
    if fineness > 1 and random.random() < 0.4:
        stripes = cv2.blur(resized(mask, 3 * width, height), (3, 1))
        cover = np.asarray(stripes, np.uint8).reshape(height, width, 3)
    panel[:] = to_bytes((np.array(ink, np.float32) - panel) * cover / 255 + panel)


def dithered(random: Generator, picture: Codes) -> Codes:
    """In few colours, with or without an ordered pattern."""
    step, (y, x) = 255 / int(random.integers(2, 16)), np.indices(picture.shape[:2])
    pattern = np.asarray((2 * x + 3 * y) % 4 / 4 - 0.375) * int(random.integers(2))
    return to_bytes(np.round(picture / step + pattern[..., None]) * step)


def screen(random: Generator, photograph: Codes) -> Codes:
    canvas = resized(photograph, SIDE, SIDE)
    for number in range(random.integers(2, 14)):
        x, y = random.integers(0, SIDE - 24, 2) if number else (0, 0)
        width, height = (int(log_uniform(random, 16, 2 * SIDE)) if number else SIDE for _ in "xy")
        panel = canvas[y : y + height, x : x + width]
        grey = int(random.choice([0, 255, *random.integers((10, 180), (60, 255))]))
        if random.random() < 0.25:
            picture = resized(photograph, panel.shape[1], panel.shape[0])
            panel[:] = dithered(random, picture) if random.random() < 0.4 else picture
            continue
        panel[:] = grey if random.random() < 0.7 else colour_of(random, photograph)
        if random.random() < 0.1:
            panel[::2, ::2] = panel[1::2, 1::2] = colour_of(random, photograph)
        ink = [255 - grey] * 3 if random.random() < 0.6 else colour_of(random, photograph)
        write_lines(random, panel, ink)
        if random.random() < 0.5:
            panel[[0, -1]] = panel[:, [0, -1]] = colour_of(random, photograph)
    return canvas


def tile(random: Generator, photograph: Codes, side: int) -> Codes:
    """Shaded, speckled, in a few shades of one or two colours; as a wall, or as a figure on black."""
    span = int(random.integers(min(photograph.shape[:2]) // 8, min(photograph.shape[:2]))) + 1
    y, x = (random.integers(size - span + 1) for size in photograph.shape[:2])
    small = resized(photograph[y : y + span, x : x + span], side, side)
    if random.random() < 0.2:
        return dithered(random, small)
    shade = (small[..., 1] - small[..., 1].mean()) / (small[..., 1].std() + 1)
    shade = shade * random.random() + random.standard_normal(shade.shape) * sometimes(random, 0.8, 0.2, 1.2)
    if random.random() < 0.4:
        shade[:: random.integers(4, 12)] = shade[:, :: random.integers(6, 17)] = -2
    count = int(random.integers(3, 12))
    palette = np.linspace(random.uniform(0, 0.8), 1.3, count)[:, None] * colour_of(random, photograph)
    palette += random.normal(0, sometimes(random, 0.5, 2, 16), palette.shape)
    if random.random() < 0.3:
        palette[random.integers(count)] = colour_of(random, photograph)
    picture = to_bytes(palette)[((shade / 4 + 0.5) * count).astype(int).clip(0, count - 1)]
    is_figure = random.random() < 0.25
    return np.asarray(picture * (smooth_field(random, 4, 1, picture.shape) > 0) if is_figure else picture)


def pixel_art(random: Generator, photograph: Codes) -> Codes:
    zoom, side = int(random.choice([1, 1, 1, 2, 3, 4])), int(random.choice([16, 32, 32]))
    tiles = np.stack([tile(random, photograph, side) for _ in range(random.integers(3, 30))])
    count = SIDE // zoom // side
    choices = random.integers(len(tiles), size=count * count)
    sheet = tiles[(np.sort(choices) if random.random() < 0.5 else choices).reshape(count, count)]
    return resized(sheet.swapaxes(1, 2).reshape(count * side, -1, 3), SIDE, SIDE, cv2.INTER_NEAREST)


def deep_space(random: Generator) -> Floats:
    """What a long exposure adds to the stars: galaxies, and a coloured grain of sources too faint to tell apart."""
    shape = (SIDE, SIDE, 3)
    galaxies = np.zeros(shape, np.float32)
    for _ in range(int(log_uniform(random, 1, 300))):
        length = min(1.2 / random.random() ** 0.6, 25)
        axes, centre = (int(length), int(length * random.uniform(0.2, 1))), random.integers(SIDE, size=2)
        colour = log_uniform(random, 20, 250) * (1 + random.normal(0.1, 0.2) * np.array([1, 0, -1]))
        cv2.ellipse(galaxies, centre.tolist(), axes, random.uniform(0, 180), 0, 360, colour.tolist(), -1)
    grain = random.standard_normal(shape, np.float32) * log_uniform(random, 0.2, 2)
    grain = blurred(
        grain + random.standard_normal((SIDE, SIDE, 1), np.float32), sometimes(random, 0.8, 0.4, 1.1)
    )
    grain += np.float32(sometimes(random, 0.5, 0.05, 0.3)) * grain * np.abs(grain) / grain.std()
    depth = log_uniform(random, 1.2, 7)
    black = depth * random.uniform(0.5, 4) * random.normal(1, 0.1, 3)
    return np.asarray(
        0.6 * blurred(galaxies, 1) + 0.4 * blurred(galaxies, 3) + black + depth * grain / grain.std()
    )


def stars(random: Generator, photograph: Codes) -> Codes:
    count, points = int(log_uniform(random, 100, 20000)), np.zeros((SIDE, SIDE, 3), np.float32)
    tints = 1 + random.normal(0, random.uniform(0, 0.3), (count, 1)) * [1, 0, -1]
    brightness = log_uniform(random, 8, 80) / random.random((count, 1)) ** random.uniform(0.4, 0.9)
    points[random.integers(SIDE, size=count), random.integers(SIDE, size=count)] = brightness * tints
    glow = blurred(resized(photograph, SIDE, SIDE).astype(np.float32), 5) * sometimes(random, 0.7, 0.03, 0.4)
    sky = glow + blurred(points, log_uniform(random, 0.35, 1.2)) + 0.4 * blurred(points, 3)
    return to_bytes(sky + deep_space(random) if random.random() < 0.7 else sky)


def grit(random: Generator, photograph: Codes) -> Codes:
    """Sand, stone, fabric: grains of the surface's own colour, lit from one side."""
    base = blurred(resized(photograph, SIDE, SIDE).astype(np.float32), sometimes(random, 0.6, 2, 30))
    white = random.standard_normal((SIDE, SIDE), np.float32)
    grains = blurred(white * np.abs(white) ** np.float32(random.random()), log_uniform(random, 0.35, 1.1))
    grains -= np.float32(random.uniform(0, 0.7)) * np.roll(grains, random.integers(-1, 2, 2), (0, 1))
    grains = grains / grains.std() + smooth_field(random, 100, 1, base.shape)[..., 0] * random.uniform(0, 0.6)
    tints = smooth_field(random, 200, 1, base.shape) * np.array([1, 0, -1]) * random.uniform(0, 0.25)
    depth = log_uniform(random, 0.06, 0.3) * np.exp(0.3 * smooth_field(random, 4, 1, base.shape))
    if random.random() < 0.4:
        depth *= (4 * smooth_field(random, 4, 1, base.shape) + 2).clip(0, 1)
    return to_bytes((0.8 * base + 25) * (1 + depth * (grains[..., None] + tints)))
