"""The kinds of place. Each fills a scene, and says where an eye may be."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from relight.dice import Triple
from relight.library import LAND_SIDE
from relight.scene import ORIGIN, Scene
from relight.textures import noise
from relight.things import QUARTER, SIDES, clutter, put

Ground = Callable[[float, float], float]  # the height at x and z


def level(_x: float, _z: float) -> float:
    return 0


class Place(NamedTuple):
    room_for_eye: Triple = (math.inf, math.inf, math.inf)  # the most |x|, y and |z|
    ground: Ground = level
    is_indoors: bool = False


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
    dice, plaster, trim = scene.dice, scene.palette[1], scene.material()
    bays = max(int(length / dice.uniform(2, 4)), 1)
    width, relief, has_pilasters = length / bays, dice.log_uniform(0.06, 0.7), dice.chance(0.5)
    for y in (0, height - 0.2):
        if dice.chance(0.5):
            scene.add("cube", (0, y, -distance), (length, 0.2, dice.log_uniform(0.06, 0.6)), trim)
    for bay in range(bays):
        x = (bay + 0.5) * width - length / 2
        foot = min(2.2, height - 0.3) if dice.chance(0.2) else 0  # over a doorway
        scene.add("cube", (x, foot, -distance - 0.2), (width, height - foot, 0.4), plaster)
        if has_pilasters:
            scene.add("cube", (x - width / 2, 0, -distance), (0.4, height, relief), trim)
        if not foot and dice.chance(0.4):
            size = (dice.uniform(0.5, 1.5), dice.uniform(0.5, 1.2), dice.log_uniform(0.04, 0.5))
            picture = scene.new_material("photograph")._replace(glow=dice.choice([0, 0, 0, 0.8]))
            scene.add("cube", (x, dice.uniform(0.9, 1.5), -distance), size, picture, is_fitted=True)
    scene.add("cube", (0, 0, -distance - 2.5), (length + 5, height, 0.4), plaster)  # seen through doorways


def room(scene: Scene) -> Place:
    dice = scene.dice
    x, z, height = dice.log_uniform(2, 9), dice.log_uniform(3, 12), dice.log_uniform(2.6, 7)
    scene.add("cube", (0, -1, 0), (2 * x + 6, 1, 2 * z + 6), scene.material())
    has_ceiling = dice.chance(0.85)
    if has_ceiling:
        scene.add("cube", (0, height, 0), (2 * x + 6, 1, 2 * z + 6), scene.material())
    beam = scene.material()
    for index in range(dice.choice([0, int(z)])):
        scene.add("cube", (0, height - 0.25, 2 * index + 1 - z), (2 * x, 0.25, 0.25), beam)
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


def street(scene: Scene) -> Place:
    dice, paving = scene.dice, scene.material()
    half_width, kerb = dice.uniform(2.5, 7), dice.uniform(0.08, 0.25)
    scene.add("cube", (0, -1, 0), (400, 1, 400), scene.material())
    for side in SIDES:
        scene.begin(ORIGIN)
        scene.add("cube", (side * (half_width + 8), 0, 0), (16, kerb, 90), paving)
        for lot in range(-4, 5):
            role = "building" if dice.chance(0.8) else "plant"
            put(scene, role, (side * (half_width + dice.uniform(6, 7.5)), kerb, 8 * lot), -side * QUARTER)
        for role in dice.choices(["figure", "plant", "prop", "furniture"], k=dice.randint(3, 14)):
            put(scene, role, (side * (half_width + dice.uniform(0.5, 2.5)), kerb, dice.either_way(30)))
        for _ in dice.times(1, 5):
            put(scene, "vehicle", (side * half_width / 2, 0, dice.either_way(30)), (1 + side) * QUARTER)
    return Place((half_width, math.inf, math.inf))


def terrain(scene: Scene) -> Place:
    dice = scene.dice
    index = dice.randrange(len(scene.library.land_heights))
    heights, width = scene.library.land_heights[index], dice.uniform(70, 160)
    rise = width * dice.log_uniform(0.02, 0.2)
    cover = scene.new_material("natural").topped(scene.greenery())
    scene.add(scene.library.shapes["land"][index], ORIGIN, (width, rise, width), cover)
    scene.add("cube", (0, -1, 0), (2000, 1 + rise * dice.uniform(0, 0.25), 2000), scene.paint())  # water

    def ground(x: float, z: float) -> float:
        (column, across), (row, down) = (
            divmod(min(max(at / width + 0.5, 0), 0.999) * (LAND_SIDE - 1), 1) for at in (x, z)
        )
        cell = heights[int(row) : int(row) + 2, int(column) : int(column) + 2]
        return rise * float(np.array([1 - down, down]) @ cell @ np.array([1 - across, across]))

    roles = {"plant": dice.randint(5, 40), "prop": 4, "figure": 2, "vehicle": 1, "building": 1}
    scatter(scene, roles, dice.randint(25, 110), 22, 22, ground)
    return Place(ground=ground)


def voxels(scene: Scene) -> Place:
    dice, side = scene.dice, 36
    scene.is_pixelated = True
    earth, stone, bark = (scene.new_material("pixelated") for _ in range(3))
    turf, foliage = earth.topped(scene.greenery("pixelated")), scene.greenery("pixelated")
    heights = (noise(dice, side, 2.8) * dice.uniform(0.6, 3)).round().clip(-3, 8).astype(int) + 4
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

    for _ in dice.times(8, 40):
        x, z = dice.randint(-14, 14) + 0.5, dice.randint(-14, 14) + 0.5
        y, choice = ground(x, z), dice.random()
        scene.begin((x, y, z))
        scene.sights.append((x, y, z))
        if choice < 0.3:
            trunk = dice.randint(2, 4)
            scene.add("cube", ORIGIN, (1, trunk, 1), bark)
            scene.add("cube", (0, trunk, 0), (5, 2, 5) if dice.chance(0.5) else (3, 2, 3), foliage)
            scene.add("cube", (0, trunk + 2, 0), (3, 1, 1), foliage)
        elif choice < 0.6:
            size = (dice.choice([1, 1, 3, 5]), dice.randint(1, 4), dice.choice([1, 1, 3]))
            scene.add("cube", (0, dice.choice([0, 0, 0, 2]), 0), size, scene.new_material("pixelated"))
        elif choice < 0.85:
            scene.add("tuft", ORIGIN, (1, 1, 1), scene.cutout("grass"), (0, QUARTER / 2, 0))
        else:
            put(scene, "figure", (x, y, z))
    return Place(ground=ground)


def yard(scene: Scene) -> Place:
    """Platforms on a floor, as in an arena, a platform game or a viewport."""
    dice = scene.dice
    half, floor = dice.log_uniform(4, 16), dice.choice([30, 400])
    scene.add("cube", (0, -1, 0), (floor, 1, floor), scene.material())
    for _ in dice.times(0, int(half)):
        at = (dice.either_way(half), dice.choice([0, 0, 0, 2.5]), dice.either_way(half))
        size = (dice.log_uniform(0.5, 8), dice.log_uniform(0.2, 4), dice.log_uniform(0.5, 8))
        scene.add(dice.choice(["cube", "cube", "cube", "column", "roof"]), at, size, scene.material())
        clutter(scene, (at[0], at[1] + size[1], at[2]), size[0] / 2, size[2] / 2, 0.6)
    roles = {"prop": 6, "figure": 3, "vehicle": 2, "furniture": 2, "plant": 1}
    scatter(scene, roles, int(half * dice.uniform(1, 3)), half, half)
    return Place()


PLACES: dict[Callable[[Scene], Place], int] = {room: 30, street: 17, terrain: 20, voxels: 13, yard: 20}
