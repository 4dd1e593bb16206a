"""Levels in the open, seen from behind what the player steers, and the showroom in which that is chosen."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from relight.dice import Triple, scaled
from relight.levels import CELLS, surfacing
from relight.places import FLAT, Place
from relight.scene import ORIGIN, Material, Scene, all_over
from relight.textures import noise
from relight.things import QUARTER, SIDES, put

CHASING = (-0.6, -0.1)  # the range of the camera's rise
DEEPENING = 1.25  # low walls hide little of the sky
WALL_STYLES = {"slab": 55, "rail": 20, "tube": 25}


class Fittings(NamedTuple):
    floor: Material
    wall: Material
    trim: Material
    pickup: Material
    wall_style: str
    height: float  # of the walls, as is the next
    thickness: float
    skirting: float  # the height of dark paint along a slab's foot


def around(centre: Triple, angle: float, distance: float) -> Triple:
    return centre[0] + distance * math.sin(angle), centre[1], centre[2] + distance * math.cos(angle)


def patterned(scene: Scene, kind: str) -> Material:
    dice = scene.dice
    tint = scaled(dice.colour(scene.vividness), 1.5)
    return all_over(tint, dice.choice(scene.library.textures[kind]))._replace(density=dice.uniform(0.2, 0.7))


def choose_fittings(scene: Scene) -> Fittings:
    dice = scene.dice
    scene.vividness, scene.roundness = dice.uniform(0.3, 1), dice.choice([scene.roundness, -1, -1])
    kind, gloss = dice.choice(["natural", "built", "painted"]), dice.choice([0, dice.uniform(0.2, 1.2)])
    floor, wall, trim = (
        dice.choice([surfacing(scene, kind, False), scene.paint(), patterned(scene, pattern)])
        for pattern in ("chequered", "sheen", "sheen")
    )
    wall, trim, pickup = (material._replace(gloss=gloss) for material in (wall, trim, scene.paint()))
    style = dice.choices(list(WALL_STYLES), list(WALL_STYLES.values()))[0]
    height, thickness = dice.log_uniform(0.25, 1.2), dice.log_uniform(0.15, 0.7)
    wall, skirting = dice.choice([wall, wall.topped(trim)]), dice.choice([0, 0, dice.uniform(0.15, 0.5)])
    return Fittings(floor, wall, trim, pickup, style, height, thickness, skirting * height)


def barrier(scene: Scene, fittings: Fittings, length: float, distance: float) -> None:
    """Across the present body, ahead of its origin."""
    wall, height, thickness = fittings.wall, fittings.height, fittings.thickness
    if fittings.wall_style == "tube":
        girth = (height + thickness) / 2
        scene.add("column", (length / 2, girth / 3, distance), (girth, length, girth), wall, (0, 0, QUARTER))
    elif fittings.wall_style == "rail":
        scene.add("cube", (0, height, distance), (length, thickness / 2, thickness / 2), wall)
        for side in SIDES:
            scene.add("column", (side * length / 2, 0, distance), (thickness, 1.5 * height, thickness), wall)
    else:
        scene.add("cube", (0, 0, distance), (length, height, thickness), wall)
        if fittings.skirting:
            paint = fittings.floor._replace(tint=scaled(fittings.floor.tint, 0.4))
            scene.add("cube", (0, 0, distance), (length, fittings.skirting, thickness + FLAT), paint)


def obstacle(scene: Scene, fittings: Fittings, at: Triple) -> None:
    """Or a coin, which floats on its edge."""
    dice, width = scene.dice, scene.dice.uniform(0.4, 1.2)
    scene.begin(at, dice.uniform(0, math.tau))
    if dice.chance(0.35):
        scene.add("column", (0, width, 0), (width, width / 8, width), fittings.pickup, (QUARTER, 0, 0))
    elif dice.chance(0.75):
        shape = dice.choice(["ball", "column", "vase", "cube"])
        material = dice.choice([fittings.wall, fittings.trim, fittings.pickup])
        scene.add(shape, (0, dice.choice([0, 0, 0.3]), 0), (width, width, width), material)
    else:
        put(scene, dice.choice(["figure", "vehicle", "prop", "plant"]), at, scale=0.7)


def markings(scene: Scene, at: Triple) -> None:
    """Lines on the floor, which cast no shade."""
    dice = scene.dice
    paint, width = dice.choice([all_over(ORIGIN), scene.paint()]), dice.uniform(0.03, 0.12)
    for _ in range(dice.choice([0, 3, 6])):
        scene.begin(at, dice.uniform(0, math.tau))
        scene.add("cube", (0, 0, dice.uniform(0.3, 1)), (dice.uniform(0.5, 1.5), FLAT, width), paint)


def chased(scene: Scene, fittings: Fittings, at: Triple) -> Place:
    """Puts the player there, and the eye behind."""
    dice, size = scene.dice, scene.dice.uniform(0.6, 1.3)
    markings(scene, at)
    if dice.chance(0.75):
        scene.begin(at, dice.uniform(0, math.tau))
        skin = dice.choice([scene.new_material(), patterned(scene, "chequered")])
        scene.add("ball", ORIGIN, (size, size, size), skin._replace(gloss=dice.random()))
    else:
        put(scene, dice.choice(["figure", "vehicle"]), at, scale=size / 2)
    scene.sights[:] = [at]
    stands = []
    for _ in range(8):
        angle, distance = dice.uniform(0, math.tau), dice.uniform(2.5, 7)
        height = at[1] + fittings.height + dice.uniform(0.15, 0.6) * distance
        stands.append(around((at[0], height, at[2]), angle, distance))
    return Place(
        stands=tuple(stands),
        rises=CHASING,
        sunshine=0.7,
        most_roll=0.35,
        highlights=(0.2, 1.1),
        backdrops=("vista", "vista", "sky") if dice.chance(0.7) else (),
        deepening=DEEPENING,
        blob=(at, dice.choice([0, 0.6, 0.7, 0.8]) * size),
    )


def course(scene: Scene) -> Place:
    """Square platforms, or a maze."""
    dice, cell, fittings = scene.dice, scene.dice.uniform(1.5, 3.5), choose_fittings(scene)
    floor = fittings.wall.topped(fittings.floor)._replace(density=1 / cell, gloss=0)
    is_there = noise(dice, CELLS, 2) > dice.choice([-9, -9, -0.7])
    is_there[CELLS // 2, CELLS // 2] = True
    steps = (noise(dice, CELLS, 3) * dice.choice([0, 0, 1, 2])).round() * dice.uniform(0.2, 0.8)
    walled, cluttered = dice.choice([0.05, 0.2, 0.4, 0.5]), dice.uniform(0.05, 0.4)
    spots: list[Triple] = []
    for row, column in np.argwhere(is_there).tolist():
        at = (cell * (column - CELLS / 2), float(steps[row, column]), cell * (row - CELLS / 2))
        scene.begin(at)
        scene.add("cube", (0, -2, 0), (cell, 2, cell), floor)
        for yaw in (0, QUARTER):
            if dice.chance(walled):
                scene.begin(at, yaw)
                barrier(scene, fittings, cell + fittings.thickness, cell / 2)
        if spots and dice.chance(cluttered):  # one is left for the player
            obstacle(scene, fittings, at)
        else:
            spots.append(at)
    return chased(scene, fittings, dice.choice(spots))


def islands(scene: Scene) -> Place:
    """Thin platforms in the air. The backdrop shows between and under them, and looks like their ground."""
    dice, cell, fittings = scene.dice, scene.dice.uniform(3, 6), choose_fittings(scene)
    thickness, spread = dice.uniform(0.2, 0.7), dice.choice([0, 0.3, 0.8])
    floor = fittings.wall.topped(fittings.floor)._replace(gloss=0)
    for row, column in itertools.product(range(-3, 4), repeat=2):
        is_start = row == column == 0
        if not is_start and dice.chance(0.45):
            continue
        at = (cell * column, 0 if is_start else dice.either_way(spread), cell * row)
        width, depth = (cell * dice.choice([1, dice.uniform(0.35, 0.8)]) for _ in range(2))
        scene.begin(at)
        scene.add("cube", (0, -thickness, 0), (width, thickness, depth), floor)
        if dice.chance(0.15):
            barrier(scene, fittings, width, depth / 2)
        if not is_start and dice.chance(0.4):
            obstacle(scene, fittings, at)
    return chased(scene, fittings._replace(height=0.2), ORIGIN)._replace(backdrops=("vista", "vista", "sky"))


def arena(scene: Scene) -> Place:
    """Round walls, one inside another, with gaps."""
    dice, lane, fittings = scene.dice, scene.dice.uniform(1.4, 3.5), choose_fittings(scene)
    rings, gaps = dice.randint(2, 6), dice.uniform(0, 0.15)
    width = 2 * (rings + 0.3) * lane
    scene.add(dice.choice(["cube", "column"]), (0, -2, 0), (width, 2, width), fittings.floor)
    for ring in range(1, rings + 1):
        radius, parts = ring * lane, (8 if fittings.wall_style == "rail" else 20) + 4 * ring
        for part in range(parts):
            angle = math.tau * part / parts
            if not dice.chance(gaps):
                scene.begin(ORIGIN, angle)
                barrier(scene, fittings, math.tau * (radius + fittings.thickness / 2) / parts, radius)
            if ring > 1 and dice.chance(0.12):
                obstacle(scene, fittings, around(ORIGIN, angle, radius - lane / 2))
    return chased(scene, fittings, (dice.choice([0, lane * (dice.randrange(rings) + 0.5)]), 0, 0))


def piste(scene: Scene) -> Place:
    """Bright, bare snow, on which the least false shadow shows."""
    dice, fittings, snow = scene.dice, choose_fittings(scene), scene.new_snow()
    scene.add("column", (0, -1, 0), (56, 1, 56), snow._replace(density=dice.log_uniform(0.1, 0.6)))
    trees = scene.cutout("tree")
    for _ in dice.times(3, 30):
        angle, distance, size = dice.uniform(0, math.tau), dice.uniform(9, 24), dice.uniform(2, 7)
        scene.begin(around(ORIGIN, angle, distance), angle)
        if dice.chance(0.7):
            scene.add("tuft", ORIGIN, (0.7 * size, size, 0.7 * size), trees)
        else:
            scene.add("ball", (0, -0.3 * size, 0), (2.5 * size, 0.6 * size, 2.5 * size), snow)
    place = chased(scene, fittings._replace(height=0.5), ORIGIN)
    return place._replace(
        sunshine=1, highlights=(0.85, 1.1), backdrops=("crags", "sky", "sky"), deepening=0.5
    )


def showroom(scene: Scene) -> Place:
    """One thing before a backdrop that could pass for ground, and must take no shadow."""
    dice = scene.dice
    put(scene, dice.choice(["vehicle", "vehicle", "figure", "prop"]), ORIGIN)
    scene.sights[:] = [ORIGIN]
    distance = dice.uniform(6, 13)
    eye = (0, 1 + distance * dice.uniform(0.25, 0.45), -distance)
    return Place(stands=(eye,), rises=(-0.35, -0.25), sunshine=0.8, backdrops=("haze", "haze", "photograph"))
