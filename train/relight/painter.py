"""Draws the parts of which overlays.py makes its pictures. They are RGBA, not premultiplied."""

import io
import itertools
import math
import string

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from relight import textures
from relight.dice import Dice
from relight.library import Library

Ink = tuple[int, ...]
Box = tuple[int, int, int, int]  # left, top, right, bottom
LETTERS = string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits * 2 + " " * 18 + ":/%"


def fading(size: tuple[int, int], opacity: float = 1) -> Image.Image:
    """A mask that is clear at its top, and has `opacity` at its foot."""
    return Image.linear_gradient("L").resize(size).point(lambda alpha: opacity * alpha)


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

    def put(self, image: Image.Image, at: tuple[int, int]) -> None:
        """It may reach over any edge."""
        box = (*at, at[0] + image.width, at[1] + image.height)
        self.image.paste(Image.alpha_composite(self.image.crop(box), image), at)

    def lay(self, image: Image.Image, at: tuple[int, int], height: int) -> None:
        method = self.dice.choice([Image.Resampling.NEAREST, Image.Resampling.BICUBIC])
        self.put(image.resize((max(image.width * height // image.height, 1), height), method), at)

    def font(self, height: int) -> ImageFont.FreeTypeFont | None:
        fonts = self.library.files["font"]
        return ImageFont.truetype(io.BytesIO(self.dice.choice(fonts)), height) if fonts else None

    def text(self, at: tuple[int, int], height: int, ink: Ink, lines: int = 1) -> None:
        dice, font = self.dice, self.font(height)
        words = "\n".join("".join(dice.choices(LETTERS, k=dice.randint(2, 24))) for _ in range(lines))
        self.draw.fontmode = "L" if dice.chance(0.8) else "1"
        if dice.chance(0.4):
            self.draw.text((at[0] + 1 + height // 16, at[1] + 1 + height // 16), words, "black", font)
        self.draw.text(at, words, ink, font)

    def message(self) -> None:
        """A line of coarse, edged capitals in one strong colour, mostly along the top."""
        dice, height, zoom = self.dice, self.dice.randint(7, 11), self.dice.randint(2, 4)
        words = "".join(dice.choices(string.ascii_uppercase + " " * 5, k=dice.randint(8, 30)))
        line = Image.new("RGBA", (len(words) * height, 2 * height))
        draw = ImageDraw.Draw(line)
        draw.fontmode = "1"
        peak = dice.randint(110, 255)
        colour = dice.sample([peak, dice.choice([0, 0, peak]), 0], 3)
        for shift, share in (((0, 1), 0.3), ((2, 1), 0.3), ((0, 0), 1), ((1, 0), 1)):
            draw.text(shift, words, (*(round(share * code) for code in colour), 255), self.font(height))
        at = dice.choice([(dice.randint(-60, 20), dice.randint(-4, 8))] * 2 + [self.spot()])
        self.put(line.resize((zoom * line.width, zoom * line.height), Image.Resampling.NEAREST), at)

    def beam(self) -> None:
        """Coloured light that rises from a goal or a switch. What shows through it looks tinted, or shaded."""
        dice, (x, y) = self.dice, self.spot()
        size = (round(dice.log_uniform(40, 400)), round(dice.log_uniform(120, 600)))
        light = Image.new("RGB", size, self.ink()[:3])
        light.putalpha(fading(size, dice.uniform(0.3, 0.7)))
        self.put(light.rotate(dice.either_way(20), expand=True), (x - size[0] // 2, y - size[1]))

    def surface(self, size: tuple[int, int]) -> Image.Image:
        """Opaque: a painted texture in tiles, or a ramp from one ink to another."""
        dice, surface = self.dice, Image.new("RGB", size)
        if dice.chance(0.5):
            ramp = fading(size)
            return Image.composite(*(Image.new("RGB", size, self.ink()[:3]) for _ in range(2)), ramp)
        side = dice.randint(64, 256)
        method = dice.choice([Image.Resampling.NEAREST, Image.Resampling.BILINEAR])
        tile = self.picture("painted").convert("RGB").resize((side, side), method)
        for corner in itertools.product(range(0, size[0], side), range(0, size[1], side)):
            surface.paste(tile, corner)
        return surface

    def title(self, at: tuple[int, int], height: int) -> None:
        """Large lettering that is filled, edged or extruded, and so looks solid."""
        dice, font = self.dice, self.font(height)
        word = "".join(dice.choices(string.ascii_letters + 2 * string.digits, k=dice.randint(2, 7)))
        size, margin = (min(len(word) * height, self.side), 3 * height // 2), height // 8

        def shape(boldness: int) -> Image.Image:
            mask = Image.new("L", size)
            ImageDraw.Draw(mask).text((margin, 0), word, 255, font, stroke_width=boldness)
            return mask

        def stamp(fill: Image.Image, mask: Image.Image, offset: int = 0) -> None:
            fill.putalpha(mask)
            self.put(fill, (at[0] + offset, at[1] + offset))

        boldness = dice.choice([0, height // 30, height // 16])
        face = shape(boldness)
        edge = shape(boldness + 1 + height // 30) if dice.chance(0.5) else face
        behind = self.ink()[:3]
        for offset in range(dice.choice([0, 1, margin]), -1, -max(margin // 3, 1)):
            stamp(Image.new("RGB", size, behind), edge, offset)
        stamp(self.surface(size), face)

    def bevel(self, box: Box, width: int, is_sunk: bool) -> None:
        (left, top, right, bottom), dice = box, self.dice
        light, dark = ((code, code, code, 255) for code in (dice.randint(130, 240), dice.randint(0, 60)))
        self.draw.line([(left, bottom), (left, top), (right, top)], dark if is_sunk else light, width)
        self.draw.line([(left, bottom), (right, bottom), (right, top)], light if is_sunk else dark, width)

    def status_bar(self) -> None:
        """A textured panel, mostly along the lower edge."""
        dice = self.dice
        height = round(dice.log_uniform(0.07, 0.35) * self.side) + 2
        left = dice.choice([0, 0, dice.randrange(self.side // 2)])
        top = dice.choice([0, self.side - height, self.side - height, dice.randrange(self.side)])
        right = dice.choice([self.side, self.side, left + dice.randrange(self.side // 2) + height])
        self.panel(left, top, right, height)

    def panel(self, left: int, top: int, right: int, height: int) -> None:
        """With sunken fields for numbers and icons."""
        dice = self.dice
        self.image.paste(self.surface((right - left, height)), (left, top))
        width, margin = dice.randint(1, 6), height // 8
        self.bevel((left, top, right, top + height), width, is_sunk=False)
        while (end := left + round(height * dice.choice([1, dice.uniform(1, 3)]))) < right:
            self.bevel(
                (left + margin, top + margin, end - margin, top + height - margin), width, is_sunk=True
            )
            if dice.chance(0.4):
                self.lay(self.picture("sprite"), (left + 2 * margin, top + margin), height - 2 * margin)
            elif dice.chance(0.7):
                font = self.font(max(height // 2, 8))
                self.draw.text((left + 2 * margin, top + margin), str(dice.randrange(100)), self.ink(), font)
            left = end

    def meter(self) -> None:
        """A bar that is partly full. Upright, it looks like a post that stands on the ground."""
        dice = self.dice
        width, length = round(dice.log_uniform(8, 40)), round(dice.log_uniform(60, 260))
        body = self.surface((width, length)).convert("RGBA")
        if dice.chance(0.5):  # darker towards its foot, as a post in shade is
            body.paste((0, 0, 0, 255), mask=fading(body.size, 0.8))
        body.paste(self.ink(dice.choice([255, 150, 100])), (0, 0, width, dice.randrange(length)))
        box, radius = (0, 0, width - 1, length - 1), dice.choice([0, width // 4, width // 2 - 1])
        ImageDraw.Draw(body).rounded_rectangle(box, radius, None, self.ink(), dice.randint(0, 3))
        outline, shaped = Image.new("L", body.size), Image.new("RGBA", body.size)
        ImageDraw.Draw(outline).rounded_rectangle(box, radius, 255)
        shaped.paste(body, mask=outline)
        self.put(self.softened(shaped).rotate(dice.choice([0, 0, 0, 90]), expand=True), self.spot())

    def softened(self, image: Image.Image) -> Image.Image:
        """With a smooth outline, and perhaps a dark glow round it."""
        dice, margin = self.dice, 8
        wider = image.crop((-margin, -margin, image.width + margin, image.height + margin))
        glow, darkness = Image.new("RGBA", wider.size), dice.choice([0, 0.5, 1])
        spread = wider.getchannel("A").filter(ImageFilter.GaussianBlur(dice.uniform(1, 3)))
        glow.putalpha(spread.point(lambda alpha: darkness * alpha * (alpha < 200)))
        return Image.alpha_composite(glow, wider.filter(ImageFilter.GaussianBlur(dice.uniform(0, 0.7))))

    def arm(self) -> None:
        """A block with two or three shaded faces, which leans in from below."""
        dice, side = self.dice, self.side
        width = dice.log_uniform(50, 180)
        x, top = dice.uniform(0, side), side - width * dice.uniform(0.6, 2)
        lean, tilt = (dice.either_way(most) for most in (0.6 * (side - top), 0.15 * width))
        colour = dice.choice([(0.8, 0.62, 0.5), dice.codes()])
        edges = [(x, top + tilt), (x + width * dice.uniform(0.3, 0.8), top), (x + width, top + abs(tilt))]
        faces = [[a, b, (b[0] + lean, side), (a[0] + lean, side)] for a, b in itertools.pairwise(edges)]
        if dice.chance(0.4):
            faces.append([*edges, (x + width / 2, top - width / 6)])
        for face in faces:
            shade = 255 * dice.uniform(0.65, 1)
            self.draw.polygon(face, (*(round(shade * code) for code in colour), 255))

    def dial(self) -> None:
        """A speedometer, a compass or a clock."""
        dice, (x, y), radius = self.dice, self.spot(), self.dice.log_uniform(20, 110)
        box, ink = (x - radius, y - radius, x + radius, y + radius), self.ink()
        self.draw.ellipse(box, self.ink(dice.choice([0, 130, 255])), ink, dice.randint(1, 4))
        self.draw.arc(box, 120, dice.uniform(130, 420), self.ink(), round(radius * dice.uniform(0, 0.3)))
        ticks = [(0.8, math.tau * tick / 12) for tick in range(dice.choice([0, 9, 12]))]
        for inner, angle in [*ticks, (0, dice.uniform(0, math.tau))]:
            ends = [(x + r * math.cos(angle), y + r * math.sin(angle)) for r in (inner * radius, radius)]
            self.draw.line(ends, ink, 2)

    def particles(self) -> None:
        """Sparks, snow, rain or smoke: in a burst, or all over."""
        dice, (x, y) = self.dice, self.spot()
        radius, spread = dice.log_uniform(1.5, 50), self.side * dice.log_uniform(0.05, 0.8)
        hardness, opacity = dice.choice([1, 2, 8]), 1 if radius < 8 else dice.uniform(0.2, 1)
        stretch, colour = 6 if radius < 3 and dice.chance(0.3) else 1, self.ink()[:3]
        falling = [round(opacity * min(max(hardness * (255 - 1.5 * code), 0), 255)) for code in range(256)]
        puff = Image.new("RGB", (64, 64), colour)
        puff.putalpha(Image.radial_gradient("L").reduce(4).point(falling))
        sizes = [math.ceil(2 * radius * share) for share in (0.5, 0.75, 1)]
        puffs = [puff.resize((size, stretch * size)) for size in sizes]
        for _ in dice.times(4, round(8 + 300 / radius)):
            self.put(dice.choice(puffs), (round(dice.gauss(x, spread)), round(dice.gauss(y, spread))))

    def bars(self) -> None:
        """Of a letterbox or a pillarbox."""
        dice, side = self.dice, self.side
        width = round(side * dice.uniform(0.04, 0.35))
        top, bottom, left, right = (
            (0, 0, side, width),
            (0, side - width, side, side),
            (0, 0, width, side),
            (side - width, 0, side, side),
        )
        for box in dice.choice([[top], [bottom], [left], [right], [top, bottom], [left, right]]):
            self.image.paste((0, 0, 0, 255), box)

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
                self.bevel((x, y, right, bottom), bevel, is_sunk=False)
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
        ramp = fading(self.image.size)
        self.image.paste(Image.composite(ends[0], self.dice.choice(ends), ramp))
