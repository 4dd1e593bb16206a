"""The kinds of place. Each fills a scene, and says where an eye may be."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from relight.dice import Triple
from relight.library import LAND_SIDE
from relight.scene import ORIGIN, Material, Scene, all_over
from relight.textures import noise
from relight.things import QUARTER, SIDES, clutter, pillar, put

Ground = Callable[[float, float], float]  # the height at x and z


FLAT = 0.006  # the thickness of posters, rugs and road markings: they have outlines, and cast no shadows


def level(_x: float, _z: float) -> float:
    return 0


class Place(NamedTuple):
    room_for_eye: Triple = (math.inf, math.inf, math.inf)  # the most |x|, y and |z|
    ground: Ground = level
    is_indoors: bool = False
    is_blocky: bool = False
    stands: tuple[Triple, ...] = ()  # a level lists the places of a player's eye
    rises: tuple[float, float] = (0, 0)  # and the range of its angle over the horizon
    most_roll: float = 0  # of that eye, in radians
    sunshine: float = 0.3  # the chance that a level has a sun
    highlights: tuple[float, float] = (0.04, 0.7)  # the range of a level's Look.highlights
    cloudiness: float = 0.35  # the chance of a drawn sky with clouds
    backdrops: tuple[str, ...] = ()  # kinds of texture, one of which must be its sky
    deepening: float = 1  # a level's Look.deepening
    is_paletted: bool = False  # drawn in few colours, without mipmaps, and darker with distance
    thickest_fog: float = 0  # for each metre, where a level's far parts may fade into the sky
    blob: tuple[Triple, float] = (ORIGIN, 0)  # the centre and radius of a round shadow that the game paints


def scatter(
    scene: Scene, roles: dict[str, int], count: int, x: float, z: float, ground: Ground = level
) -> None:
    """`roles` has each one's weight. Half of all scenes keep their things square to the walls."""
    dice = scene.dice
    is_tidy = dice.chance(0.5)
    for role in dice.choices(list(roles), list(roles.values()), k=count):
        across, along = dice.either_way(x), dice.either_way(z)
        yaw = dice.randrange(4) * QUARTER if is_tidy and role != "figure" else None
        put(scene, role, (across, ground(across, along), along), yaw)


def wall(scene: Scene, length: float, height: float, distance: float) -> None:
    """Across the present body, behind its origin, with what stands out of it."""
    dice, trim = scene.dice, scene.material()
    plaster = scene.palette[1] if dice.chance(0.75) else scene.new_material()
    thickness, pilaster = dice.log_uniform(0.2, 1.4), dice.choice(["cube", "cube", "column"])
    bays = max(int(length / dice.uniform(2, 4)), 1)
    width, relief, has_pilasters = length / bays, dice.log_uniform(0.06, 0.7), dice.chance(0.5)
    if dice.chance(0.55):  # a skirting board, or panelling
        scene.add(
            "cube", (0, 0, -distance), (length, dice.log_uniform(0.08, 1), dice.log_uniform(0.02, 0.3)), trim
        )
    if dice.chance(0.45):  # a cornice, or a gallery
        y = dice.choice([height - 0.2, height * dice.uniform(0.6, 0.9)])
        scene.add(
            "cube", (0, y, -distance), (length, dice.uniform(0.1, 0.4), dice.log_uniform(0.1, 2.4)), trim
        )
    for _ in range(dice.choice([0, 0, 0, 0, 1, 3])):  # pipes
        girth = dice.log_uniform(0.08, 0.4)
        at = (length / 2, dice.uniform(0.3, height), 0.7 * girth - distance)
        scene.add("column", at, (girth, length, girth), scene.material(), (0, 0, QUARTER))
    for bay in range(bays):
        x = (bay + 0.5) * width - length / 2
        foot = min(2.2, height - 0.3) if dice.chance(0.2) else 0  # over a doorway
        scene.add("cube", (x, foot, -distance - thickness / 2), (width, height - foot, thickness), plaster)
        if has_pilasters:
            across = 0.4 if pilaster == "cube" else relief
            scene.add(pilaster, (x - width / 2, 0, -distance), (across, height, relief), trim)
        if not foot and dice.chance(0.4):
            size = (
                dice.uniform(0.5, 1.5),
                dice.uniform(0.5, 1.2),
                dice.choice([FLAT, dice.log_uniform(0.04, 0.5)]),
            )
            picture = scene.new_material("photograph")._replace(glow=dice.choice([0, 0, 0, 0.8]))
            scene.add("cube", (x, dice.uniform(0.9, 1.5), -distance), size, picture, is_fitted=True)
    scene.add("cube", (0, 0, -distance - 2.5), (length + 5, height, 0.4), plaster)  # seen through doorways


def room(scene: Scene) -> Place:
    dice = scene.dice
    x, z, height = dice.log_uniform(2, 9), dice.log_uniform(3, 12), dice.log_uniform(2.6, 7)
    scene.add("cube", (0, -1, 0), (2 * x + 6, 1, 2 * z + 6), scene.material())
    has_ceiling = dice.chance(0.82)
    if has_ceiling:
        scene.add("cube", (0, height, 0), (2 * x + 6, 1, 2 * z + 6), scene.material())
    beam, drop, girth = scene.material(), dice.uniform(0.1, 0.45), dice.uniform(0.15, 0.6)
    for along in np.arange(0.5 - z, z, dice.uniform(1, 3)).tolist() if dice.chance(0.45) else []:
        scene.add("cube", (0, height - drop, along), (2 * x, drop, girth), beam)
    for side, end in itertools.product(SIDES, SIDES):  # corners and walls are looked at too
        scene.sights.append((side * x, dice.uniform(0, height), end * z * min(dice.uniform(0, 2), 1)))
    for _ in dice.times(0, 2):
        size = (dice.uniform(1, 4), dice.choice([FLAT, FLAT, dice.uniform(0.1, 0.5)]), dice.uniform(1, 4))
        scene.add("cube", (dice.either_way(0.6 * x), 0, dice.either_way(0.6 * z)), size, scene.new_material())
    if dice.chance(0.25):
        shape, girth = dice.choice(["cube", "column"]), dice.uniform(0.25, 0.8)
        for side, along in itertools.product(SIDES, np.arange(1 - z, z, dice.uniform(2, 5)).tolist()):
            pillar(scene, (0.55 * side * x, 0, along), (girth, height, girth), shape, beam)
    for side in range(4):
        length, distance = (2 * z, x) if side % 2 else (2 * x, z)
        yaw = side * QUARTER
        scene.begin(ORIGIN, yaw)
        wall(scene, length, height, distance)
        for _ in dice.times(0, int(length / 2)):
            along, back = dice.either_way(length / 2), 0.5 - distance
            at = along * math.cos(yaw) + back * math.sin(yaw), 0, back * math.cos(yaw) - along * math.sin(yaw)
            put(scene, "furniture", at, yaw)
    scatter(
        scene, {"furniture": 5, "prop": 3, "figure": 2}, 2 + int(x * z * dice.uniform(0, 0.35)), x - 1, z - 1
    )
    return Place((x - 0.5, height - 0.5, z - 0.5), is_indoors=has_ceiling)


def road(scene: Scene, half_width: float) -> None:
    dice = scene.dice
    scene.add("cube", ORIGIN, (2 * half_width, FLAT, 180), scene.new_material("natural"))
    if dice.chance(0.6):
        paint = all_over(dice.choice([(0.8, 0.8, 0.8), dice.colour()]))
        for dash in range(-12, 12):
            scene.add("cube", (0, FLAT, 4 * dash), (0.16, FLAT, 2), paint)
        for side in SIDES:
            scene.add("cube", (0.9 * side * half_width, FLAT, 0), (0.14, FLAT, 180), paint)


def street(scene: Scene) -> Place:
    dice, paving = scene.dice, scene.material()
    half_width, kerb = dice.uniform(2.5, 7), dice.uniform(0.08, 0.25)
    scene.add("cube", (0, -1, 0), (400, 1, 400), dice.choice([scene.material(), scene.greenery()]))
    road(scene, half_width)
    for side in SIDES:
        scene.begin(ORIGIN)
        pavement = dice.choice([3, 16])
        scene.add("cube", (side * (half_width + pavement / 2), 0, 0), (pavement, kerb, 90), paving)
        for lot in range(-4, 5):
            role = "building" if dice.chance(0.8) else "plant"
            put(scene, role, (side * (half_width + dice.uniform(6, 7.5)), kerb, 8 * lot), -side * QUARTER)
        for role in dice.choices(["figure", "plant", "prop", "furniture"], k=dice.randint(3, 14)):
            put(scene, role, (side * (half_width + dice.uniform(0.5, 2.5)), kerb, dice.either_way(30)))
        for _ in dice.times(1, 5):
            put(scene, "vehicle", (side * half_width / 2, 0, dice.either_way(30)), (1 + side) * QUARTER)
    scatter(scene, {"prop": 3, "figure": 1}, dice.randint(0, 12), half_width, 22)
    return Place((half_width, math.inf, math.inf))


def terrain(scene: Scene) -> Place:
    dice = scene.dice
    index = dice.randrange(len(scene.library.land_heights))
    heights, width = scene.library.land_heights[index], dice.uniform(70, 160)
    rise = width * dice.log_uniform(0.01, 0.2)
    cover = dice.choice([scene.new_material("natural"), scene.greenery()])
    cover = cover.topped(dice.choice([cover, scene.greenery()]))
    if scene.snow:
        cover = dice.choice([cover, scene.snow]).topped(scene.snow)._replace(density=cover.density / 2)
    scene.add(scene.library.shapes["land"][index], ORIGIN, (width, rise, width), cover)
    scene.add("cube", (0, -1, 0), (2000, 1 + rise * dice.uniform(0, 0.25), 2000), scene.paint())  # water

    def ground(x: float, z: float) -> float:
        (column, across), (row, down) = (
            divmod(min(max(at / width + 0.5, 0), 0.999) * (LAND_SIDE - 1), 1) for at in (x, z)
        )
        cell = heights[int(row) : int(row) + 2, int(column) : int(column) + 2]
        return rise * float(np.array([1 - down, down]) @ cell @ np.array([1 - across, across]))

    blades = scene.cutout("grass")
    for _ in range(int(dice.log_uniform(30, 400)) if dice.chance(0.4) else 0):
        x, z, size = dice.either_way(18), dice.either_way(18), dice.uniform(0.4, 1)
        scene.add("tuft", (x, ground(x, z) - 0.05, z), (size, size, size), blades, (0, x, 0), swing=0.05)
    roles = {"plant": round(dice.log_uniform(2, 40)), "prop": 6, "figure": 2, "vehicle": 2, "building": 1}
    scatter(scene, roles, dice.randint(20, 90), 22, 22, ground)
    return Place(ground=ground)


def block_tree(scene: Scene, bark: Material, foliage: Material) -> None:
    dice = scene.dice
    trunk = dice.randint(2, 5)
    scene.add("cube", ORIGIN, (1, trunk, 1), bark)
    scene.add("cube", (0, trunk, 0), (5, 2, 5) if dice.chance(0.25) else (3, 2, 3), foliage)
    for _ in dice.times(1, 18):
        scene.add(
            "cube", (dice.randint(-2, 2), trunk + dice.randint(0, 2), dice.randint(-2, 2)), (1, 1, 1), foliage
        )


def block_hut(scene: Scene) -> None:
    dice, walls, roof = scene.dice, scene.new_material("pixelated"), scene.new_material("pixelated")
    x, z, height = dice.randint(1, 3), dice.randint(1, 3), dice.randint(3, 5)
    scene.add("cube", (0, -2, 0), (2 * x + 1, dice.choice([3, height + 2]), 2 * z + 1), walls)
    for across, along in itertools.product(SIDES, SIDES):
        scene.add("cube", (across * x, 0, along * z), (1, height, 1), walls)
    for step in dice.times(1, x + 2):
        scene.add("cube", (0, height + step, 0), (2 * (x - step) + 3, 1, 2 * z + 3), roof)


def voxels(scene: Scene) -> Place:
    dice, side = scene.dice, 56
    scene.is_pixelated = True
    earth, stone, bark = (scene.new_material("pixelated") for _ in range(3))
    turf, foliage = earth.topped(scene.greenery("pixelated")), scene.greenery("pixelated")
    heights = (noise(dice, side, 3.2) * dice.log_uniform(0.5, 3.5)).round().clip(-3, 8).astype(int) + 4
    scene.add("cube", (0, -0.2, 0), (2000, 1, 2000), scene.new_material("pixelated"))
    for line, row in enumerate(heights):
        ends = [0, *(np.flatnonzero(np.diff(row)) + 1).tolist(), side]
        for first, last in itertools.pairwise(ends):  # one piece for each run of equal height
            at, height = ((first + last - side) / 2, 0, line + 0.5 - side / 2), int(row[first])
            scene.add("cube", at, (last - first, height, 1), stone if height > 7 else turf)

    def ground(x: float, z: float) -> float:
        return float(
            heights[int(np.clip(z + side / 2, 0, side - 1)), int(np.clip(x + side / 2, 0, side - 1))]
        )

    for _ in dice.times(15, 90):
        x, z = dice.randint(-18, 18) + 0.5, dice.randint(-18, 18) + 0.5
        y, choice = ground(x, z), dice.random()
        scene.begin((x, y, z))
        scene.sights.append((x, y, z))
        if choice < 0.15:
            block_tree(scene, bark, foliage)
        elif choice < 0.22:
            block_hut(scene)
        elif choice < 0.5:
            size = (dice.choice([1, 1, 3, 5]), dice.randint(1, 4), dice.choice([1, 1, 3]))
            scene.add("cube", (0, dice.choice([0, 0, 0, 2]), 0), size, scene.new_material("pixelated"))
        elif choice < 0.92:
            scene.add("tuft", ORIGIN, (1, 1, 1), scene.cutout("grass"), (0, QUARTER / 2, 0))
        else:
            put(scene, "figure", (x, y, z))
    return Place(ground=ground, is_blocky=True)


def yard(scene: Scene) -> Place:
    """Platforms on a floor, as in an arena, a platform game or a viewport."""
    dice = scene.dice
    half = dice.uniform(4, 16)
    floor = dice.choice([2 * half, 30, 400, 400])
    scene.add("cube", (0, -1, 0), (floor, 1, floor), scene.material())
    if dice.chance(0.15):
        road(scene, dice.uniform(2, 5))
    is_square = dice.chance(0.6)
    for _ in dice.times(0, int(2.8 * half)):
        at = (dice.either_way(half), dice.choice([0, 0, 0, 2.5]), dice.either_way(half))
        size = (dice.log_uniform(0.5, 8), dice.log_uniform(0.2, 4), dice.log_uniform(0.5, 8))
        shape = dice.choices(["cube", "column", "ball", "roof"], [14, 2, 2, 1])[0]
        material = scene.material().topped(scene.material()) if dice.chance(0.3) else scene.material()
        angles = (
            dice.uniform(0.2, 0.6) if dice.chance(0.12) else 0,
            0 if is_square else dice.uniform(0, math.tau),
            0,
        )
        scene.add(shape, at, size, material, angles)
        scene.sights.append(at)
        if shape == "cube" and not angles[0] and dice.chance(0.4):
            clutter(scene, (at[0], at[1] + size[1], at[2]), size[0] / 2, size[2] / 2, 0.6)
    roles = {"prop": 6, "figure": 3, "vehicle": 2, "furniture": 2, "plant": 1}
    scatter(scene, roles, int(half * dice.uniform(0.5, 2.5)), half, half)
    return Place()


def exhibit(scene: Scene) -> Place:
    """A few large things in empty space, as in CAD, a model viewer or a game's garage."""
    dice = scene.dice
    role = dice.choice(["prop", "prop", "vehicle", "furniture", "figure", "building"])
    scale = dice.uniform(0.7, 1.3) if role == "building" else dice.uniform(2, 4)
    for number in dice.times(1, 3):
        put(scene, role, (4 * number, 0, dice.either_way(3)), scale=scale)
    return Place()


def void(scene: Scene) -> Place:
    """For behind an overlay that hides all: the least to trace."""
    scene.add("cube", (0, -1000, 0), (1, 1, 1), scene.palette[0])
    scene.sights.append(ORIGIN)
    return Place()


PLACES: dict[Callable[[Scene], Place], int] = {
    room: 30,
    street: 16,
    terrain: 19,
    voxels: 12,
    yard: 20,
    exhibit: 3,
}
