"""Textures made by rule. Many have joints and bevels painted in, which a model must not take for geometry."""

import io
import mmap
import multiprocessing
import os
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from relight.dice import Dice
from relight.tracer import Floats

SIDE = 256


def noise(dice: Dice, side: int = SIDE, slope: float = 0, stretch: float = 1) -> Floats:
    """It repeats, has a variance of 1, and its amplitude falls as frequency^-slope."""
    white = np.random.default_rng(dice.getrandbits(32)).normal(size=(side, side))
    frequency = np.hypot(np.fft.fftfreq(side)[:, None] * stretch, np.fft.rfftfreq(side) / stretch)
    falling = (frequency + dice.uniform(1, 6) / side) ** -(slope or dice.uniform(0.7, 2))
    field = np.fft.irfft2(np.fft.rfft2(white) * falling)
    return np.array((field - field.mean()) / field.std(), np.float32)


def to_image(colours: NDArray[np.floating]) -> Image.Image:
    return Image.fromarray((colours.clip(0, 1) * 255 + 0.5).astype(np.uint8))


def embossed(dice: Dice, colours: NDArray[np.floating], heights: NDArray[np.floating]) -> Image.Image:
    slope = np.roll(heights, -1, 0) - heights + dice.either_way(1) * (np.roll(heights, -1, 1) - heights)
    return to_image(colours * (1 + dice.choice([0, 0.3, 0.8]) * slope.clip(-0.6, 0.6))[..., None])


def mottled(dice: Dice) -> Floats:
    first = np.array(dice.codes(0.45)) * 0.7 + 0.3
    second = first * dice.uniform(0.3, 0.8) + np.array(dice.codes()) * 0.3
    patches = (0.5 + noise(dice, slope=2) * dice.choice([0, 0.2, 0.5, 2])).clip(0, 1)[..., None]
    grain = noise(dice, stretch=dice.choice([1, 1, 1, 3, 1 / 3]))[..., None] * dice.uniform(0.02, 0.2)
    return np.array((first + (second - first) * patches) * (1 + grain), np.float32)


def natural(dice: Dice) -> Image.Image:
    return embossed(dice, mottled(dice), np.abs(noise(dice, slope=2.2)) * dice.uniform(0, 3))


def jointed(dice: Dice, pieces: NDArray[np.integer], to_joint: NDArray[np.floating]) -> Image.Image:
    """From each texel's piece, and its distance to the piece's edge."""
    shades = np.random.default_rng(dice.getrandbits(32)).normal(1, dice.uniform(0, 0.18), pieces.max() + 1)
    inset = to_joint - dice.uniform(0.3, 2.5) + noise(dice) * dice.choice([0, 0, 0.7])
    base = mottled(dice)
    joint = base * dice.uniform(0.15, 0.7) if dice.chance(0.7) else np.array(dice.codes(0.2))
    grime = 1 - dice.choice([0, 0, 0.2, 0.45]) * np.exp(-inset.clip(0) / dice.uniform(2, 12))
    faces = base * (shades[pieces] * grime)[..., None]
    colours = joint + (faces - joint) * inset.clip(0, 1)[..., None]
    return embossed(dice, colours, inset.clip(0, dice.uniform(1, 6)) / 2)


def bricks(dice: Dice) -> Image.Image:
    """Also tiles and planks."""
    rows = dice.choice([1, 2, 4, 8, 8, 16])
    columns = max(rows // dice.choice([1, 2, 2, 4, 8]), 1)
    y, x = (np.indices((SIDE, SIDE)) + 0.5) / SIDE
    row, down = np.divmod(y * rows, 1)
    column, across = np.divmod((x * columns + row * dice.choice([0, 0.5, 0.5, 0.37])) % columns, 1)
    to_joint = np.minimum((0.5 - abs(down - 0.5)) / rows, (0.5 - abs(across - 0.5)) / columns) * SIDE
    return jointed(dice, (row * columns + column).astype(int), to_joint).rotate(dice.choice([0, 0, 0, 90]))


def stones(dice: Dice) -> Image.Image:
    seeds = np.array([(dice.uniform(0, SIDE), dice.uniform(0, SIDE)) for _ in dice.times(6, 36)], np.float32)
    offsets = (np.arange(SIDE, dtype=np.float32)[:, None, None] - seeds + SIDE / 2) % SIDE - SIDE / 2
    squares = offsets[:, None, :, 0] ** 2 + offsets[None, :, :, 1] ** 2
    nearest = np.sqrt(np.partition(squares, 1)[..., :2])
    return jointed(dice, squares.argmin(2), (nearest[..., 1] - nearest[..., 0]) / 2)


def panels(dice: Dice) -> Image.Image:
    """Windows, hatches, stripes and chequers."""
    colours, heights = mottled(dice), np.zeros((SIDE, SIDE))
    y, x = np.indices((SIDE, SIDE))
    if dice.chance(0.25):
        period = SIDE // dice.choice([2, 4, 8])
        colours[dice.choice([x // period + y // period, x // period, (x + y) // period]) % 2 == 0] *= (
            dice.codes()
        )
        return to_image(colours)
    period = SIDE // dice.choice([1, 1, 2, 4])
    for _ in dice.times(1, 9):
        across, down = (
            abs(at % period / period - dice.randint(1, 7) / 8) / dice.log_uniform(0.03, 0.4) for at in (x, y)
        )
        inside = (np.hypot(across, down) if dice.chance(0.2) else np.maximum(across, down)) < 1
        heights[inside] = dice.either_way(1)
        colours[inside] *= dice.uniform(0.4, 1.3) if dice.chance(0.7) else np.array(dice.codes())
    return embossed(dice, colours, heights)


def pixelated(dice: Dice) -> Image.Image:
    cells = dice.choice([16, 16, 32])
    small = (
        np.array(dice.choice([natural, natural, bricks, stones, panels])(dice).resize((cells, cells))) / 255
    )
    return to_image(small * (1 + dice.uniform(0.02, 0.15) * noise(dice, cells, 0.2).round()[..., None]))


def greenery(dice: Dice, blades: list[list[tuple[float, float]]]) -> Image.Image:
    green = (dice.uniform(0.2, 0.55), dice.uniform(0.45, 0.75), dice.uniform(0.1, 0.3))
    base = np.array(green if dice.chance(0.85) else dice.codes()) * 255
    image = Image.new("RGBA", (SIDE, SIDE), (*(int(code * 0.8) for code in base), 0))
    draw = ImageDraw.Draw(image)
    for blade in blades:
        draw.polygon(blade, (*(base * dice.uniform(0.5, 1.15)).clip(0, 255).astype(int).tolist(), 255))
    return image


def leaves(dice: Dice) -> Image.Image:
    length, blades = dice.uniform(6, 24), []
    for _ in range(int(dice.uniform(2, 5) * 1e4 / length**2)):
        centre = SIDE / 2 * (1 + 1j) + 100 * dice.random() ** 0.5 * 1j ** dice.uniform(0, 4)
        corners = centre + length * 1j ** dice.uniform(0, 4) * np.array([1, 0.45j, -1, -0.45j])
        blades.append([(corner.real, corner.imag) for corner in corners.tolist()])
    return greenery(dice, blades)


def painted_tree(dice: Dice) -> Image.Image:
    """A whole tree on one card."""
    image = Image.new("RGBA", (SIDE, SIDE), (60, 80, 30, 0))
    ImageDraw.Draw(image).line(
        (SIDE // 2, SIDE // 2, SIDE // 2, SIDE), (80, 55, 35, 255), dice.randint(6, 16)
    )
    width = dice.randrange(SIDE // 2, SIDE, 2)
    image.alpha_composite(leaves(dice).resize((width, dice.randint(170, 230))), ((SIDE - width) // 2, 0))
    return image


def grass(dice: Dice) -> Image.Image:
    width, roots = dice.uniform(2, 8), [dice.uniform(40, SIDE - 40) for _ in dice.times(10, 60)]
    return greenery(
        dice,
        [
            [(x - width, SIDE), (x + width, SIDE), (x + dice.either_way(40), dice.uniform(0, 170))]
            for x in roots
        ],
    )


def painted_sky(dice: Dice) -> Image.Image:
    """Stars, outlined clouds, and ranges of hills or towers, as in a game's sky box. The horizon is a fifth up."""
    height = np.linspace(1, 0, SIDE)[:, None, None]
    low, high = np.array(dice.codes(0.4)), np.array(dice.codes(0.8))
    image = to_image((low + (high - low) * height).repeat(SIDE, 1))
    draw = ImageDraw.Draw(image)
    draw.point(
        [(dice.randrange(SIDE), dice.randrange(SIDE)) for _ in range(dice.choice([0, 0, 300]))], "white"
    )
    for _ in dice.times(0, 6):
        x, y, size = dice.uniform(0, SIDE), dice.uniform(0, 170), dice.log_uniform(4, 22)
        for _ in dice.times(3, 9):
            left, top = x + dice.either_way(2 * size), y + dice.either_way(size / 2)
            shade = tuple((255 * (0.5 + high / 2)).astype(int).tolist())
            draw.ellipse((left, top, left + 2 * size, top + 1.4 * size), shade, "white", dice.randint(0, 3))
    colours, land = np.array(image) / 255, np.array(dice.codes(0.5))
    for rank in dice.times(0, 3):
        relief, width = noise(dice, slope=dice.uniform(1.5, 3)), dice.choice([1, 1, 1, 6])
        crest = 0.38 - 0.06 * rank + 0.05 * relief[0, np.arange(SIDE) // width * width, None]
        rock = land * (1 - 0.2 * rank) * (1 + dice.choice([0, 0.15]) * noise(dice).clip(-1, 1)[..., None])
        haze = ((crest - height) * dice.choice([0, 4])).clip(0, 1)
        colours = np.where(height < crest, rock + (low - rock) * haze, colours)
    return to_image(colours)


def cloudy_sky(dice: Dice) -> Image.Image:
    """Overcast, in grey or in any colour. It is as mottled as a wall."""
    light = np.array(dice.codes(dice.choice([0, 0.1, 0.8]))) * 0.6 + 0.4
    dark = light * dice.uniform(0.3, 0.8) if dice.chance(0.6) else np.array(dice.codes())
    field = noise(dice, slope=dice.uniform(1.4, 2.2), stretch=dice.uniform(0.5, 1))
    cover = (0.5 + (field + dice.either_way(0.6)) * dice.uniform(0.15, 0.5)).clip(0, 1)
    return embossed(dice, dark + (light - dark) * cover[..., None], 2 * cover)


def snow(dice: Dice) -> Image.Image:
    drifts = noise(dice, stretch=dice.choice([1, 1, 2]))[..., None] * dice.uniform(0.005, 0.04)
    return to_image(0.94 + drifts * np.array([1, 0.9, dice.uniform(0.3, 1)]))


MAKERS: dict[str, list[Callable[[Dice], Image.Image]]] = {
    "built": [bricks, panels, bricks, stones],
    "natural": [natural, natural],
    "pixelated": [pixelated],
    "leaves": [leaves],
    "grass": [grass],
    "tree": [painted_tree],
    "sky": [painted_sky, cloudy_sky],
    "snow": [snow],
}


def speckled(dice: Dice) -> Image.Image:
    """A block's face, in a few pale shades that a tint colours."""
    field = noise(dice, 16, dice.uniform(0.1, 1), dice.choice([1, 1, 1, 3])).round()[..., None]
    hues = 1 + np.array([dice.either_way(0.4) for _ in range(3)])
    return to_image(0.85 + dice.log_uniform(0.03, 0.16) * field * hues)


def holed(dice: Dice) -> Image.Image:
    """A block of leaves."""
    image = speckled(dice)
    image.putalpha(to_image((noise(dice, 16, 0.4) > dice.uniform(-1.3, -0.2)).astype(np.float32)))
    return image


def thicket(dice: Dice) -> Image.Image:
    """A block of leaves whose holes are painted black or pale. It is as busy as a sprite."""
    green = np.array([dice.uniform(0, 0.4), dice.uniform(0.25, 0.65), dice.uniform(0.05, 0.2)])
    colours = green * (1 + 0.3 * noise(dice, 16, 0.3).round()[..., None])
    for shade, least in ((0, dice.uniform(0.3, 1.5)), (0.75, dice.choice([np.inf, 0.8]))):
        colours[noise(dice, 16, 0.4) > least] = shade
    return to_image(colours)


def stalks(dice: Dice) -> Image.Image:
    image, tops = speckled(dice), np.array([dice.choice([16, dice.randint(0, 13)]) for _ in range(16)])
    image.putalpha(to_image((np.arange(16)[:, None] >= tops).astype(np.float32)))
    return image


def haze(dice: Dice) -> Image.Image:
    """A menu's backdrop, which is dim and out of focus."""
    colour = np.array(dice.codes(0.5)) * dice.uniform(0.4, 1)
    fields = np.stack([noise(dice, slope=dice.uniform(2.2, 3.2)) for _ in range(3)], 2)
    return to_image(colour * (1 + dice.log_uniform(0.03, 0.3) * (fields[..., :1] + fields / 4)))


def chequered(dice: Dice) -> Image.Image:
    y, x = np.indices((SIDE, SIDE)) // (SIDE // 2)
    shades = np.where(x == y, 0.9, dice.uniform(0.3, 0.85)) + dice.uniform(0, 0.04) * noise(dice)
    return to_image(shades[..., None].repeat(3, 2))


def sheen(dice: Dice) -> Image.Image:
    """The soft bands that stand for a reflection. They look like shade, and are not."""
    field = noise(dice, slope=3.2, stretch=dice.choice([1, 4, 1 / 4]))[..., None]
    return to_image(0.7 + dice.uniform(0.05, 0.2) * field * (1 + np.array(dice.codes()) / 2))


def vista(dice: Dice) -> Image.Image:
    """Strong ramps of colour, a skyline, and a plain below it that is only paint. The horizon is a fifth up."""
    height, horizon = np.linspace(1, 0, SIDE)[:, None], 0.2 + dice.either_way(0.03)
    stops = [0, horizon - 0.01, horizon, horizon + dice.uniform(0.04, 0.15), dice.uniform(0.4, 0.7)]
    pale = 1 - np.array(dice.codes()) * dice.uniform(0, 0.4)
    inks = [pale * dice.random(), pale, dice.choice([pale, dice.codes(1)]), dice.codes(1), dice.codes(1)]
    colours = np.stack([np.interp(height, stops, ramp) for ramp in np.array(inks).T], 2).repeat(SIDE, 1)
    width = dice.choice([1, 2, 4])
    crest = dice.choice([0, 0.02]) * (noise(dice)[0, np.arange(SIDE) // width * width] + 1)
    colours[(height > horizon) & (height < horizon + crest)] = np.array(dice.codes()) * dice.choice([0, 1])
    return to_image(colours)


def with_peaks(dice: Dice, sky: Image.Image, crest: Floats) -> Image.Image:
    """Over a wall they look like part of the level. `crest` has a share of the picture's height for each column."""
    height, relief = np.linspace(1, 0, SIDE)[:, None], noise(dice, slope=dice.uniform(1.8, 2.6))
    stone = mottled(dice) * (1 + 0.2 * noise(dice, slope=1.2))[..., None]
    if dice.chance(0.6):  # blotches of scrub, as coarse as a near rock's texels
        is_scrub = noise(dice, slope=dice.uniform(0.9, 1.5)) > dice.uniform(-0.4, 0.6)
        stone[is_scrub] *= np.array([0.5, dice.uniform(0.5, 0.65), 0.4]) * dice.uniform(0.6, 1.3)
    rock = embossed(dice, stone * dice.uniform(0.6, 1), 3 * np.abs(relief))
    return Image.composite(rock, sky, Image.fromarray(height < crest))


def crags(dice: Dice) -> Image.Image:
    ridge = noise(dice, slope=dice.uniform(1.8, 2.6))[0]
    return with_peaks(dice, cloudy_sky(dice), dice.uniform(0.25, 0.5) + dice.uniform(0.04, 0.1) * ridge)


def summits(dice: Dice) -> Floats:
    """A crest of a few round tops. One that only just clears a wall looks like a rock that lies on it."""
    across = np.linspace(0, 1, SIDE, dtype=np.float32)
    tops = [
        dice.uniform(0.3, 0.6) - 0.1 * ((across - dice.random()) / dice.uniform(0.08, 0.2)) ** 2
        for _ in dice.times(1, 3)
    ]
    return np.array(np.max(tops, 0).clip(0.25) + 0.008 * noise(dice, slope=1.6)[0], np.float32)


def overcast(dice: Dice) -> Image.Image:
    """Pale cloud that darkens towards the horizon, as a ceiling does towards its far end."""
    height = np.linspace(1, 0, SIDE)[:, None]
    billows = noise(dice, slope=dice.uniform(1.9, 2.8), stretch=dice.uniform(0.5, 1))
    lowness = ((dice.uniform(0.45, 0.8) - height) / 0.3 + 0.2 * billows).clip(0, 1)
    grey = (1 + dice.uniform(0.04, 0.14) * billows) * (1 - dice.uniform(0.1, 0.55) * lowness)
    tint = np.array(dice.codes(dice.choice([0, 0, 0.15, 0.7])))
    sky = to_image(grey[..., None] * tint / tint.max() * dice.uniform(0.5, 0.85))
    return with_peaks(dice, sky, summits(dice))


LEVEL_MAKERS: dict[str, Callable[[Dice], Image.Image]] = {
    "speckled": speckled,
    "holed": holed,
    "stalks": stalks,
    "haze": haze,
    "chequered": chequered,
    "sheen": sheen,
    "vista": vista,
    "crags": crags,
    "overcast": overcast,
    "thicket": thicket,
}


def opened(file: bytes) -> Image.Image:
    return Image.open(io.BytesIO(file))


def stretched(file: bytes) -> Image.Image:
    return opened(file).convert("RGBA").resize((SIDE, SIDE), Image.Resampling.NEAREST)


def in_square_texels(file: bytes) -> Image.Image:
    """Repeated or cut to half the side, so that texels are sharp and of one size, whatever the picture's."""
    half = SIDE // 2
    tiled = np.pad(np.array(opened(file).convert("RGB")), ((0, half), (0, half), (0, 0)), "wrap")
    return Image.fromarray(tiled[:half, :half].repeat(2, 0).repeat(2, 1))


def cut_from(dice: Dice, file: bytes, least_share: float = 0.4) -> Image.Image:
    photograph = opened(file).convert("RGB")
    side = min(photograph.size) * dice.uniform(least_share, 1)
    x, y = (dice.uniform(0, length - side) for length in photograph.size)
    return photograph.resize((SIDE, SIDE), Image.Resampling.BICUBIC, (x, y, x + side, y + side))


def tiled_from(dice: Dice, file: bytes) -> Image.Image:
    """A corner of a photograph, mirrored so that it repeats, and in a colour of its own."""
    corner = np.array(cut_from(dice, file, 0.1))[SIDE // 2 :, : SIDE // 2] / 255
    tint = (np.array(dice.codes(0.45)) * 0.7 + 0.3) / (corner.mean((0, 1)) + 0.03)
    half = (0, SIDE // 2)
    return to_image(np.pad(corner, (half, half, (0, 0)), "symmetric") * tint ** dice.uniform(0.4, 1))


CUTTERS: dict[str, Callable[[Dice, bytes], Image.Image]] = {"photograph": cut_from, "natural": tiled_from}


def with_mipmaps(image: Image.Image) -> NDArray[np.uint8]:
    """As kernel/texture.h reads it. Small pictures stay blocky as they grow."""
    method = Image.Resampling.NEAREST if max(image.size) <= 64 else Image.Resampling.BICUBIC
    level = np.array(image.convert("RGBA").resize((SIDE, SIDE), method), np.uint16)
    levels = [level]
    while len(level) > 1:
        level = (level[::2, ::2] + level[1::2, ::2] + level[::2, 1::2] + level[1::2, 1::2] + 2) // 4
        levels.append(level)
    return np.concatenate([level.reshape(-1, 4) for level in levels]).astype(np.uint8)


def all_texels(painters: list[Callable[[], Image.Image]]) -> NDArray[np.uint8]:
    """On every core, into shared memory: thousands of textures would take seconds to go through pipes."""
    shape = (len(painters), (4 * SIDE**2 - 1) // 3, 4)
    texels = np.frombuffer(mmap.mmap(-1, int(np.prod(shape))), np.uint8).reshape(shape)
    cores = len(os.sched_getaffinity(0))

    def paint(first: int) -> None:
        for number in range(first, len(painters), cores):
            texels[number] = with_mipmaps(painters[number]())

    processes = [
        multiprocessing.get_context("fork").Process(target=paint, args=(core,)) for core in range(cores)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    if any(process.exitcode for process in processes):
        raise RuntimeError("a texture could not be made")
    return texels
