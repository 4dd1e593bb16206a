"""The wide, bare rooms of the first shooters: walls at any angle, large texels, a light for each part, and sprites."""

import math
from typing import NamedTuple

from relight import textures
from relight.dice import Triple, scaled
from relight.levels import LOOKING_ABOUT, LOOKING_AHEAD, LOOKING_OUT, pile
from relight.places import FLAT, Place
from relight.scene import ORIGIN, WHITE, Material, Scene, all_over
from relight.things import QUARTER, SIDES

Corner = tuple[float, float]  # x and z
WIDEST = 56  # metres, of the floor and the ceiling
DEEPENING = 1.7  # such rooms are the barest and the darkest of all levels


class Decor(NamedTuple):
    walls: list[Material]
    floors: list[Material]
    height: float
    dado: float  # the height of a band along the walls' foot, which is only paint
    unevenness: float  # the least share of the light that a part gets


def tiling(scene: Scene, light: float) -> Material:
    kinds = scene.library.textures
    material = all_over(scaled(WHITE, light), scene.dice.choice(kinds["texels"] or kinds["pixelated"]))
    return material._replace(density=scene.dice.choice([0.25, 0.25, 0.25, 0.4]), is_pixelated=True)


def dimmed(scene: Scene, decor: Decor, material: Material) -> Material:
    """A part's own light has a hard edge, and is no shadow."""
    tint = scaled(material.tint, scene.dice.choice([1, scene.dice.uniform(decor.unevenness, 1.3)]))
    return material._replace(tint=tint, top_tint=tint)


def wall(scene: Scene, decor: Decor, start: Corner, end: Corner, is_pierced: bool) -> None:
    """One that is pierced leaves a lintel, and perhaps a sill."""
    dice, length = scene.dice, math.dist(start, end)
    middle = ((start[0] + end[0]) / 2, 0, (start[1] + end[1]) / 2)
    scene.begin(middle, math.atan2(start[1] - end[1], end[0] - start[0]))
    material, thickness = dimmed(scene, decor, dice.choice(decor.walls)), dice.choice([0.3, 0.3, 1])
    if is_pierced:
        lintel = dice.uniform(2.2, decor.height)
        scene.add("cube", (0, lintel, 0), (length, decor.height - lintel + FLAT, thickness), material)
        scene.add("cube", (0, -1, 0), (length, 1 + dice.choice([0, 0.3, 1]), thickness), material)
        return
    scene.add("cube", ORIGIN, (length + thickness / 2, decor.height, thickness), material)
    if decor.dado:
        scene.add("cube", ORIGIN, (length, decor.dado, thickness + 2 * FLAT), decor.walls[-1])
    if dice.chance(0.3):  # a door, a panel or a pier
        foot, depth = dice.choice([0, 0, 1]), thickness + dice.choice([4 * FLAT, 4 * FLAT, 0.8])
        size = (min(dice.uniform(0.5, 4), length), dice.choice([1.5, decor.height - foot]), depth)
        scene.add("cube", (dice.either_way(length / 4), foot, 0), size, tiling(scene, material.tint[0]))


def outline(scene: Scene, across: float, along: float) -> list[Corner]:
    """It holds the ellipse of half those radii."""
    dice = scene.dice
    if dice.chance(0.4):
        x, z = 0.8 * across, 0.8 * along
        return [(x, -z), (x, 0), (x, z), (0, z), (-x, z), (-x, 0), (-x, -z), (0, -z)]
    count = dice.randint(7, 13)
    spokes = [(math.tau * corner / count, dice.uniform(0.65, 1)) for corner in range(count)]
    return [(across * reach * math.cos(angle), along * reach * math.sin(angle)) for angle, reach in spokes]


def sprite(scene: Scene, at: Triple, eye: Triple, light: float) -> None:
    """It faces the eye. It glows, so that it stays as an overlay's sprite does, and only shades its surroundings."""
    dice, library = scene.dice, scene.library
    if not library.files["sprite"]:
        return
    number = dice.randrange(len(library.files["sprite"]))
    width, height = textures.opened(library.files["sprite"][number]).size
    metres = min(1 / 32, 2.4 / max(width, height))  # in a texel
    material = all_over(scaled(WHITE, min(light, 1)), library.textures["sprite"][number])
    scene.begin(at, math.atan2(eye[0] - at[0], eye[2] - at[2]))
    scene.add("card", ORIGIN, (width * metres, height * metres, 1), material._replace(is_cutout=True, glow=1))
    scene.sights.append(at)


def slab(scene: Scene, decor: Decor, at: Triple, is_roofed: bool) -> None:
    """A patch of other light or paint, a dais, some steps, or a lower part of the ceiling."""
    dice = scene.dice
    width, depth = dice.uniform(1.5, 6), dice.uniform(1.5, 6)
    top = dimmed(scene, decor, dice.choice(decor.floors))
    material = dice.choice(decor.walls).topped(top)
    scene.begin(at, dice.choice([0, 0, dice.uniform(0, QUARTER)]))
    if is_roofed and dice.chance(0.35):
        drop = dice.choice([FLAT, dice.uniform(0.1, decor.height - 2.3)])
        lamp = top._replace(tint=scaled(WHITE, 2), glow=1)
        hung = lamp if drop == FLAT and dice.chance(0.5) else top
        scene.add("cube", (0, decor.height - drop, 0), (width, drop + 0.1, depth), hung)
        return
    rise = dice.choice([FLAT, FLAT, 0.25, 0.25])
    for step in range(1 if rise == FLAT else dice.randint(1, 3)):
        scene.add("cube", (0, step * rise, step * depth / 8), (width, rise, depth * (1 - step / 4)), material)


def hall(scene: Scene, is_roofed: bool = True) -> Place:
    """A room or a corridor, with a gallery round it."""
    dice = scene.dice
    light = dice.log_uniform(0.35, 2)
    walls, floors = ([tiling(scene, light) for _ in range(count)] for count in (3, 2))
    walls = [walls[0]] * dice.choice([1, 6]) + walls
    dado = dice.choice([0, 0, dice.uniform(0.2, 1.2)])
    decor = Decor(walls, floors, dice.log_uniform(2.6, 7 if is_roofed else 4.5), dado, dice.uniform(0.3, 1))
    across, along = dice.log_uniform(2.5 if is_roofed else 5, 12), dice.log_uniform(4 if is_roofed else 7, 16)
    scene.add("cube", (0, -1, 0), (WIDEST, 1, WIDEST), floors[0])
    if is_roofed:
        scene.add("cube", (0, decor.height, 0), (WIDEST, 1, WIDEST), tiling(scene, light))
    elif dice.chance(0.3):  # a canopy, so that a ceiling and the sky are seen side by side
        at = (dice.choice(SIDES) * across, decor.height, dice.either_way(along))
        scene.add("cube", at, (1.6 * across, 0.4, 1.6 * along), tiling(scene, light))
    for margin, pierced in ((0, dice.uniform(0, 0.5)), (dice.uniform(4, 10), dice.choice([0, 0, 0.6]))):
        corners = outline(scene, across + margin, along + margin)
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            wall(scene, decor, start, end, dice.chance(pierced))

    def spot(reach: float) -> Triple:
        return dice.either_way(reach * across), 0, dice.either_way(reach * along)

    x, _, z = spot(0.4)
    eye = (x, dice.uniform(1.2, 1.6), z)
    scene.sights += [spot(1) for _ in range(6)]
    kinds = ["slab"] * dice.randint(0, 6) + ["sprite"] * dice.choice([0, 2, 6])
    kinds += ["pile"] * dice.choice([0, 0, 3, 9]) + ["pillar"] * dice.choice([0, 0, 4])
    crate = tiling(scene, light)
    for kind in kinds:
        at = spot(0.55 if kind == "sprite" else 0.8)
        if kind == "slab":
            slab(scene, decor, at, is_roofed)
        elif math.dist(at, eye) < 2.6:
            continue
        elif kind == "sprite":
            sprite(scene, at, eye, light)
        elif kind == "pile":
            pile(scene, at, crate)
        else:
            scene.begin(at)
            scene.add("cube", ORIGIN, (0.8, decor.height, 0.8), walls[-2])
    return Place(
        stands=(eye,),
        rises=dice.choice([LOOKING_AHEAD, LOOKING_AHEAD, LOOKING_ABOUT if is_roofed else LOOKING_OUT]),
        sunshine=0,
        highlights=(0.04, 0.4),
        backdrops=("sky", "crags", "overcast", "overcast"),
        deepening=DEEPENING,
        is_paletted=dice.chance(0.8),
    )


def court(scene: Scene) -> Place:
    """A hall that is open to the sky."""
    return hall(scene, is_roofed=False)
