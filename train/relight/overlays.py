"""What lies over a scene or replaces it, and must stay as it is."""

from collections.abc import Callable

from PIL import Image

from relight import textures
from relight.dice import Dice
from relight.library import Library
from relight.painter import Painter


def nothing(_painter: Painter) -> None:
    pass


def display(painter: Painter) -> None:
    """A game's head-up display, or subtitles."""
    dice = painter.dice
    if dice.chance(0.25):  # a weapon, or an icon
        painter.lay(painter.picture("sprite"), painter.spot(), round(dice.log_uniform(24, 320)))
    if dice.chance(0.08):  # a map, or the player's camera
        painter.lay(painter.picture("photograph"), painter.spot(), round(dice.log_uniform(60, 200)))
    if dice.chance(0.3):
        painter.status_bar()
    if dice.chance(0.3):
        painter.title(painter.spot(), round(dice.log_uniform(36, 200)))
    for _ in range(dice.choice([0, 0, 1, 2])):
        painter.buttons(dice.choice([255, 255, 150]))
    for _ in dice.times(1, 3):
        painter.text(painter.spot(), round(dice.log_uniform(9, 48)), painter.ink(), dice.choice([1, 1, 4]))
    for _ in dice.times(0, 2):
        (x, y), size = painter.spot(), round(dice.log_uniform(8, 140))
        painter.draw.ellipse(
            (x, y, x + size, y + size), painter.ink(dice.choice([255, 130])), painter.ink(), 2
        )


def instruments(painter: Painter) -> None:
    """A racing game's."""
    dice = painter.dice
    for _ in dice.times(1, 4):
        dice.choice([painter.meter, painter.meter, painter.dial])()
    if dice.chance(0.4):
        display(painter)


def first_person(painter: Painter) -> None:
    """A weapon or an arm that reaches in from below. It touches nothing, and so casts no shade."""
    dice, side = painter.dice, painter.side
    if dice.chance(0.55):
        x, height = dice.randrange(-20, side), round(dice.log_uniform(80, 420))
        bar = dice.choice([0, round(dice.uniform(0.1, 0.3) * side) + 2])
        painter.lay(painter.picture("sprite"), (x - height // 3, side - bar - round(0.8 * height)), height)
        if bar:
            painter.panel(0, side - bar, side, bar)
    else:
        painter.arm()
    if dice.chance(0.5):
        painter.message()
    if dice.chance(0.4):
        display(painter)


def effects(painter: Painter) -> None:
    """Particles and beams, or the bars of a film."""
    if painter.dice.chance(0.35):
        painter.bars()
        return
    for _ in painter.dice.times(1, 3):
        painter.dice.choice([painter.particles, painter.particles, painter.beam])()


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
    if dice.chance(0.4):
        painter.title(painter.spot(), round(dice.log_uniform(36, 200)))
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
KINDS: dict[Kind, float] = {
    nothing: 42,
    display: 30,
    instruments: 8,
    first_person: 3,
    effects: 6,
    menu: 3,
    flat_art: 2,
    photograph: 6,
}
OVER_LEVELS: dict[Kind, float] = {nothing: 32, display: 22, instruments: 17, first_person: 24, effects: 5}


def painted(kind: Kind, dice: Dice, library: Library, side: int) -> Image.Image:
    painter = Painter(dice, library, side)
    kind(painter)
    return painter.image
