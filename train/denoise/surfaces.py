"""Drawn surfaces, such as turf, gravel, carpet and bark: fine detail all over, with nothing plain to judge it by."""

import cv2
import numpy as np
from common.video import Codes, Floats, Samples, to_bytes
from numpy.random import Generator

from .chance import blurred, log_uniform, smooth_field, sometimes
from .graphics import SIDE, colour_of, resized


def tiled(tile: Samples) -> Samples:
    return np.tile(tile, (SIDE // tile.shape[0] + 1, SIDE // tile.shape[1] + 1, 1))[:SIDE, :SIDE]


def fibres(random: Generator, _: Codes) -> Floats:
    """Blades, threads or pebbles, each of its own shade and tint."""
    canvas, width = (np.full((SIDE, SIDE, 3), 128, np.uint8), int(log_uniform(random, 1, 9)))
    length = width * log_uniform(random, 0.5, 10)
    count = min(int(log_uniform(random, 0.6, 3) * SIDE**2 / (width * (length + width))), 12000)
    angles = random.normal(random.uniform(0, np.pi), log_uniform(random, 0.2, 5), count)
    angles += np.pi / 2 * random.integers(2, size=count) * (random.random() < 0.3)  # woven
    starts = random.integers(SIDE, size=(count, 2))
    ends = starts + (length * np.c_[np.cos(angles), np.sin(angles)]).astype(int)
    tints = random.normal(0, log_uniform(random, 3, 45), (count, 3))
    if random.random() < 0.4:  # between two hues
        tints = random.normal(0, 30, (count, 1)) * random.normal(0, 1, 3) + 0.2 * tints
    colours = random.normal(128, 35, (count, 1)) + tints
    for start, end, colour in zip(starts.tolist(), ends.tolist(), colours.tolist(), strict=True):
        cv2.line(canvas, start, end, colour, width)
    side = int(random.choice([SIDE // 3, SIDE // 2, SIDE * 3 // 4]))
    return tiled(resized(canvas, side, side).astype(np.float32))


def distant_things(random: Generator, photograph: Codes) -> Floats:
    """The detail of a shrunken photograph, laid over itself and evened out."""
    total = np.zeros((SIDE, SIDE, 3), np.float32)
    for turns in range(random.integers(1, 5)):
        small = resized(photograph, *random.integers(48, 256, 2).tolist()).astype(np.float32)
        total += tiled(np.rot90(small - blurred(small, log_uniform(random, 1, 5)), turns))
    return np.asarray(total / (blurred(np.abs(total).mean(2), 4)[..., None] + 1))


def relief(random: Generator, _: Codes) -> Floats:
    """Layers of streaks or ripples. Unlike noise, each has a direction and varies along one line of colours."""
    total = np.zeros((SIDE, SIDE, 3), np.float32)
    for layer in range(random.integers(1, 4)):
        kernel = random.standard_normal((int(random.choice([2, 3, 5])),) * 2, np.float32) + random.random()
        field = cv2.filter2D(random.standard_normal((SIDE, SIDE), np.float32), -1, kernel)
        field = cv2.GaussianBlur(
            field, (0, 0), log_uniform(random, 0.3, 2), sigmaY=log_uniform(random, 0.3, 2)
        )
        field = field / field.std()
        skewed = field + random.normal(0, 0.25) * field**2
        total += skewed[..., None] * random.normal(0.6**layer, 0.3, 3)
    return total


def hatching(random: Generator, _: Codes) -> Floats:
    """Close strokes in a few directions, each of its own hue. Only their straightness tells them from noise."""
    side = SIDE // 2
    total = np.zeros((side, side, 3), np.float32)
    for _layer in range(random.integers(2, 5)):
        stroke = np.zeros((21, 21), np.float32)
        angle, reach = random.uniform(0, np.pi), random.uniform(3, 10)
        end = (reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
        cv2.line(stroke, (10 - end).tolist(), (10 + end).tolist(), [1], int(random.integers(1, 3)))
        seeds = random.standard_normal((side, side), np.float32)
        field = cv2.filter2D(
            seeds * (random.random(seeds.shape) < log_uniform(random, 0.01, 0.3)), -1, stroke
        )
        field = blurred(field, log_uniform(random, 0.4, 1)) - blurred(field, 2) * random.random()
        total += (field / field.std())[..., None] * (random.normal(0, 1, 3) + random.normal(0, 0.7))
    return tiled(total)


def surface(random: Generator, photograph: Codes) -> Codes:
    draw = (fibres, distant_things, relief, hatching)[random.choice(4, p=[0.3, 0.3, 0.15, 0.25])]
    detail = blurred(draw(random, photograph), sometimes(random, 0.4, 0.45, 0.8))
    detail = detail - detail.mean((0, 1))
    grey = detail.mean(2, keepdims=True)
    detail = (sometimes(random, 0.35, 0.15, 0.7) or 1) * grey + log_uniform(random, 0.5, 2.5) * (
        detail - grey
    )
    if random.random() < 0.2:  # embossed: lit from one side
        detail += log_uniform(random, 0.3, 2) * (detail - np.roll(detail, random.choice([-1, 1], 2), (0, 1)))
    detail += sometimes(random, 0.4, 0.4, 2) * (detail - blurred(detail, 1))
    base = blurred(resized(photograph, SIDE, SIDE).astype(np.float32), 5)
    base += min(random.uniform(0.3, 1.5), 1) * (colour_of(random, photograph) - base)
    base = (0.75 * base + 25) * (
        1 + sometimes(random, 0.7, 0.01, 0.12) * smooth_field(random, 24, 1, base.shape)
    )
    tint = (base / base.mean(2, keepdims=True)) ** random.random()
    return to_bytes(
        base
        + log_uniform(random, 3.5, 30 if random.random() < 0.4 else 10)
        / (detail.std() + 0.01)
        * detail
        * tint
    )
