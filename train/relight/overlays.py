"""What lies over a scene or replaces it, and must stay as it is. Pictures are RGBA, not premultiplied."""

import io
import string
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

from relight import textures
from relight.dice import Dice
from relight.library import Library

Ink = tuple[int, ...]


class Painter:
    def __init__(self, dice: Dice, library: Library, side: int) -> None:
        self.dice, self.library, self.side = dice, library, side
        self.image = Image.new("RGBA", (side, side))
        self.draw = ImageDraw.Draw(self.image)

    def ink(self, alpha: int = 255) -> Ink:
        codes = self.dice.choice([(1, 1, 1), (0.05, 0.05, 0.06), self.dice.codes(), self.dice.codes(1)])
        return (*(round(255 * code) for code in codes), alpha)

    def spot(self) -> tuple[int, int]:
        return self.dice.randrange(-20, self.side), self.dice.randrange(-10, self.side)

    def picture(self, kind: str) -> Image.Image:
        """One of the pack's, or without a pack a texture."""
        if files := self.library.files[kind]:
            return Image.open(io.BytesIO(self.dice.choice(files))).convert("RGBA")
        return textures.panels(self.dice).convert("RGBA")

    def lay(self, image: Image.Image, at: tuple[int, int], height: int) -> None:
        method = self.dice.choice([Image.Resampling.NEAREST, Image.Resampling.BICUBIC])
        layer = Image.new("RGBA", self.image.size)
        layer.paste(image.resize((max(image.width * height // image.height, 1), height), method), at)
        self.image.alpha_composite(layer)

    def text(self, at: tuple[int, int], height: int, ink: Ink, lines: int = 1) -> None:
        dice, fonts = self.dice, self.library.files["font"]
        letters = string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits * 2 + " " * 18 + ":/%"
        words = "\n".join("".join(dice.choices(letters, k=dice.randint(2, 24))) for _ in range(lines))
        font = ImageFont.truetype(io.BytesIO(dice.choice(fonts)), height) if fonts else None
        self.draw.fontmode = "L" if dice.chance(0.8) else "1"
        if dice.chance(0.4):
            self.draw.text((at[0] + 1 + height // 16, at[1] + 1 + height // 16), words, "black", font)
        self.draw.text(at, words, ink, font)

    def buttons(self, alpha: int) -> None:
        """A row or a column of alike ones, with the bevels and drop shadows that look most like geometry."""
        dice, (x, y) = self.dice, self.spot()
        height = round(dice.log_uniform(14, 90))
        width = height if dice.chance(0.35) else round(dice.log_uniform(50, 400))
        fill, edge, lettering, gap = self.ink(alpha), self.ink(), self.ink(), dice.randint(0, 16)
        radius, bevel, drop = (dice.choice([0, 0, size]) for size in (height // 3, 3, 5))
        for _ in dice.times(1, 7):
            right, bottom = x + width, y + height
            self.draw.rounded_rectangle(
                (x + drop, y + drop, right + drop, bottom + drop), radius, (0, 0, 0, alpha)
            )
            self.draw.rounded_rectangle((x, y, right, bottom), radius, fill, edge, 0 if bevel else 2)
            if bevel:
                self.draw.line([(x, bottom), (x, y), (right, y)], (230, 230, 230, 255), bevel)
                self.draw.line([(x, bottom), (right, bottom), (right, y)], (40, 40, 40, 255), bevel)
            if width == height:
                self.lay(self.picture("sprite"), (x + 3, y + 3), height - 6)
                x = right + gap
            else:
                self.text((x + 8, y + height // 6), max(height // 2, 8), lettering)
                y = bottom + gap

    def background(self, kind: str) -> None:
        picture = self.picture(kind)
        crop = min(self.side * self.dice.log_uniform(0.5, 1.4), *picture.size)
        x, y = (self.dice.uniform(0, length - crop) for length in picture.size)
        fitted = picture.resize(self.image.size, Image.Resampling.BICUBIC, (x, y, x + crop, y + crop))
        self.image.paste(fitted.convert("RGB"))

    def gradient(self, alpha: int) -> None:
        ends = [Image.new("RGBA", self.image.size, self.ink(alpha)) for _ in range(2)]
        ramp = Image.linear_gradient("L").resize(self.image.size)
        self.image.paste(Image.composite(ends[0], self.dice.choice(ends), ramp))


def nothing(_painter: Painter) -> None:
    pass


def display(painter: Painter) -> None:
    """A game's head-up display, or subtitles."""
    dice = painter.dice
    if dice.chance(0.25):  # a weapon, or an icon
        painter.lay(painter.picture("sprite"), painter.spot(), round(dice.log_uniform(24, 200)))
    for _ in dice.times(0, 2):
        painter.buttons(dice.choice([255, 255, 150]))
    for _ in dice.times(1, 4):
        painter.text(painter.spot(), round(dice.log_uniform(9, 48)), painter.ink(), dice.choice([1, 1, 4]))
    for _ in dice.times(0, 2):
        (x, y), size = painter.spot(), round(dice.log_uniform(8, 140))
        painter.draw.ellipse(
            (x, y, x + size, y + size), painter.ink(dice.choice([255, 130])), painter.ink(), 2
        )


def menu(painter: Painter) -> None:
    dice = painter.dice
    if dice.chance(0.3):
        painter.background(dice.choice(["photograph", "painted"]))
    else:
        painter.gradient(255)
    for _ in dice.times(0, 3):
        (x, y), size = painter.spot(), dice.randint(60, 400)
        painter.draw.rectangle(
            (x - size, y - size, x + size // 2, y + size // 2), painter.ink(), painter.ink(), 2
        )
    for _ in dice.times(1, 4):
        painter.buttons(255)
    for _ in dice.times(0, 3):
        painter.text(painter.spot(), round(dice.log_uniform(9, 60)), painter.ink(), dice.choice([1, 3, 12]))


def flat_art(painter: Painter) -> None:
    """Tiles and sprites as in a 2D game, over the flat shapes of a cartoon."""
    dice = painter.dice
    painter.gradient(255)
    for _ in dice.times(0, 10):
        corners = [painter.spot() for _ in dice.times(3, 5)]
        painter.draw.polygon(corners, painter.ink(), dice.choice([None, "black"]))
    size = dice.choice([16, 32, 48, 64])
    cells = painter.side // size + 1
    ground = textures.noise(dice, cells + cells % 2 + 2, 2)
    for least in (dice.uniform(-2, 1), 1):
        tile = painter.picture("painted").resize((size, size), Image.Resampling.NEAREST).convert("RGB")
        for row, column in zip(*(ground > least).nonzero(), strict=True):
            painter.image.paste(tile, (column * size, row * size))
    for _ in dice.times(0, 8):
        painter.lay(painter.picture("sprite"), painter.spot(), round(dice.log_uniform(16, 160)))


def photograph(painter: Painter) -> None:
    """There are few of them, so each is varied, lest the model learn to know them and not their kind."""
    dice = painter.dice
    painter.background("photograph")
    bands = list(painter.image.split()[:3])
    if dice.chance(0.3):
        dice.shuffle(bands)
    gamma = dice.log_uniform(0.7, 1.4)
    curves = [
        [round(255 * (code / 255) ** (gamma * tilt)) for code in range(256)]
        for tilt in (dice.uniform(0.9, 1.1) for _ in bands)
    ]
    varied = Image.merge("RGB", [band.point(curve) for band, curve in zip(bands, curves, strict=True)])
    painter.image.paste(varied.rotate(dice.choice([0, 0, 0, 0, 90, 180, 270])))


Kind = Callable[[Painter], None]
KINDS: dict[Kind, int] = {nothing: 64, display: 27, menu: 3, flat_art: 2, photograph: 4}


def painted(kind: Kind, dice: Dice, library: Library, side: int) -> Image.Image:
    painter = Painter(dice, library, side)
    kind(painter)
    return painter.image
