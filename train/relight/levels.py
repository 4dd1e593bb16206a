"""Places that are built, textured and seen like the levels of old games: few large planes, from a player's eye."""

import itertools

import numpy as np

from relight.dice import Dice, Triple, scaled
from relight.places import FLAT, Place, block_hut
from relight.scene import ORIGIN, WHITE, Material, Scene, all_over
from relight.textures import noise
from relight.things import QUARTER, pillar, put

CELLS = 12  # along each side of a level's plan
# Ranges of the camera's rise.
LOOKING_AHEAD, LOOKING_ABOUT, LOOKING_OUT = (0.0, 0.0), (-0.45, 0.1), (0.0, 0.25)


def surfacing(scene: Scene, kind: str, is_pixelated: bool) -> Material:
    """A texture in nearly its own colours, with the large texels of its day."""
    dice, textures = scene.dice, scene.library.textures
    kind = dice.choice([kind, kind, kind, "natural", "built"])
    shade = dice.uniform(1, 2) if kind == "painted" else dice.uniform(0.3, 0.9)
    tint = scaled(WHITE, shade) if dice.chance(0.7) else scaled(dice.codes(0.5), 1.3 * shade)
    return all_over(tint, dice.choice(textures[kind] or textures["built"]))._replace(
        density=dice.log_uniform(0.15, 0.6),
        contrast=min(dice.uniform(0.4, 2), 1),
        is_pixelated=is_pixelated,
    )


def pile(scene: Scene, at: Triple, material: Material) -> None:
    dice, size = scene.dice, scene.dice.choice([1, 1, 2, 2, 2.5])
    scene.begin(at, dice.choice([0, 0, dice.uniform(0, QUARTER)]))
    for layer in range(dice.choice([1, 1, 2])):
        side = size / (1 + layer * dice.choice([0, 1]))
        shape = "cube" if dice.chance(0.85) else "column"
        scene.add(shape, (0, layer * size, 0), (side, side, side), material, is_fitted=True)
    scene.sights.append(at)


def sectors(scene: Scene) -> Place:
    """Halls, corridors and courts, whose floors and ceilings are all level."""
    dice, cell = scene.dice, scene.dice.uniform(1.8, 4)
    kind, is_pixelated = dice.choice(["painted", "painted", "built", "pixelated"]), dice.chance(0.7)
    walls, floors, crates = ([surfacing(scene, kind, is_pixelated) for _ in range(3)] for _ in range(3))
    scene.palette = walls + crates

    def plan(slope: float) -> np.ndarray:
        return noise(dice, CELLS, slope)

    is_solid = plan(dice.uniform(0.7, 2)) > dice.uniform(0.6, 2)
    is_solid[[0, -1]] = is_solid[:, [0, -1]] = True
    is_solid[CELLS // 2, CELLS // 2] = False
    steps = (plan(2.5) * dice.choice([0, 0.5, 1, 1.5])).round() * dice.uniform(0.2, 0.7)
    top = steps.max() + dice.uniform(2.6, 6)
    ceilings = top - (plan(2) > 0.7) * min(dice.uniform(0.3, 1.5), top - steps.max() - 2.3)
    is_roofed, zones = plan(3) > dice.choice([-9, -9, 0, 0, 9, 9]), plan(2).round().astype(int) % 3
    stands, piles = [], dice.uniform(0.03, 0.3)
    lamp, lamps = surfacing(scene, kind, is_pixelated), dice.choice([0, 0, 0.1, 0.3])
    lamp = lamp._replace(tint=scaled(WHITE, 4), glow=1)
    for row, column in itertools.product(range(CELLS), repeat=2):
        here, x, z = (row, column), cell * (column - CELLS / 2), cell * (row - CELLS / 2)
        y, wall = float(steps[here]), walls[zones[here]]
        scene.begin(ORIGIN)
        if is_solid[here]:
            angles = (0, QUARTER / 2 * dice.chance(0.08), 0)
            scene.add("cube", (x, -6, z), (cell, top + 6, cell), wall, angles)
            y = float(steps.min())
            if dice.chance(lamps):
                for size in ((cell + FLAT, top, cell / 4), (cell / 4, top, cell + FLAT)):
                    scene.add("cube", (x, y, z), size, lamp, angles)
        # Each cell holds a whole number of repeats, so that floors have no seams.
        floor = wall.topped(floors[int(steps[here] * 7) % 3])
        floor = floor._replace(density=max(round(cell * floors[0].density), 1) / cell)
        scene.add("cube", (x, -6, z), (cell, y + 6, cell), floor)
        if is_roofed[here]:
            height = float(ceilings[here])
            scene.add("cube", (x, height, z), (cell, top + 1 - height, cell), floors[2])
        if is_solid[here]:
            continue
        at = (x + dice.either_way(cell / 4), y, z + dice.either_way(cell / 4))
        if dice.chance(piles):
            pile(scene, at, dice.choice(crates))
        elif dice.chance(0.05):
            girth = dice.uniform(0.4, 1)
            pillar(scene, at, (girth, top - y, girth), dice.choice(["cube", "column"]), dice.choice(walls))
        elif dice.chance(0.08):
            put(scene, dice.choice(["figure", "figure", "prop", "furniture"]), at)
        else:
            stands.append((at[0], y + dice.uniform(1.2, 1.7), at[2]))
            scene.sights.append(at)
    scene.sights.append(ORIGIN)
    return Place(
        stands=tuple(stands) or ((0, top - 1, 0),), rises=dice.choice([LOOKING_AHEAD, LOOKING_ABOUT])
    )


def leafy_tree(scene: Scene, bark: Material, foliage: Material) -> None:
    """Leaves that are cut out need a mesh for each block; others may be one box."""
    dice, trunk, radius = scene.dice, scene.dice.randint(1, 5), scene.dice.choice([0, 1, 2, 2])
    scene.add("cube", ORIGIN, (1, trunk if radius else FLAT, 1), bark)
    span = range(-radius, radius + 1) if radius else range(dice.randint(1, 2))
    for x, y, z in itertools.product(span, range(dice.randint(2, 3)), span):
        if abs(x) + y + abs(z) <= radius + dice.randint(0, 2):
            at = (x, y + (trunk if radius else 0), z)
            scene.add("hollow block" if foliage.is_cutout else "cube", at, (1, 1, 1), foliage)


def block_of(dice: Dice, textures: list[int], colour: Triple) -> Material:
    tint = scaled(colour, dice.uniform(0.7, 1.5))
    return all_over(tint, dice.choice(textures))._replace(is_pixelated=True)


def blocks(scene: Scene) -> Place:
    """A world of blocks, with woods, and with grass in the colour of the ground."""
    dice, textures, side = scene.dice, scene.library.textures, 40
    scene.is_pixelated = True
    green, straw, soil = (0.13, 0.3, 0.05), (0.55, 0.38, 0.08), (0.2, 0.11, 0.06)
    ground_colour = dice.choice([green, green, straw, soil, (0.7, 0.7, 0.6), dice.colour()])
    earth, bark, stone, turf = (
        block_of(dice, textures["speckled"], colour)
        for colour in (dice.choice([soil, ground_colour]), scaled(soil, 0.5), dice.colour(0.2), ground_colour)
    )
    stone = dice.choice([stone, scene.new_material("pixelated")])
    foliage = block_of(dice, textures["speckled"], scaled(green, dice.log_uniform(0.2, 1.2)))
    if dice.chance(0.5):
        foliage = block_of(dice, textures["holed"], foliage.tint)._replace(is_cutout=True)
    elif dice.chance(0.7):
        foliage = block_of(dice, textures["thicket"], scaled(WHITE, 0.7))
    blades = block_of(dice, textures["stalks"], dice.choice([ground_colour, green]))._replace(is_cutout=True)
    heights = (noise(dice, side, 3.2) * dice.log_uniform(0.3, 3.5)).round().clip(-3, 9).astype(int) + 4
    # The sea ends with the land. One that reached the horizon would look like sky, and sky would be lit as sea.
    sea = dice.choice([scene.paint(), block_of(dice, textures["speckled"], (0.04, 0.2, 0.6))])
    scene.add("cube", (0, dice.choice([-0.2, 1.8]), 0), (side - 1, 1, side - 1), sea)
    sand, shore = block_of(dice, textures["speckled"], (0.7, 0.65, 0.4)), dice.choice([0, 0, 3, 4])
    for line, row in enumerate(heights):
        ends = [0, *(np.flatnonzero(np.diff(row)) + 1).tolist(), side]
        for first, last in itertools.pairwise(ends):
            at, height = ((first + last - side) / 2, 0.0, line + 0.5 - side / 2), int(row[first])
            cover = stone if height > 8 else earth.topped(turf) if height > shore else sand
            scene.add("cube", at, (last - first, height, 1), cover)
    trees, tufts = round(dice.log_uniform(0.4, 30)), round(dice.log_uniform(10, 300))
    kinds = ["tree"] * trees + ["tuft"] * tufts + ["stand"] * 12 + ["block"] * dice.randint(0, 20)
    kinds += ["hut"] * dice.choice([0, 0, 1, 3]) + ["figure"] * dice.choice([0, 0, 4])
    stands = []
    for kind, spot in zip(kinds, dice.sample(range(28 * 28), len(kinds)), strict=True):
        x, z = spot % 28 - 14, spot // 28 - 14
        at = (x + 0.5, float(heights[z + side // 2, x + side // 2]), z + 0.5)
        scene.begin(at)
        if kind == "stand":
            stands.append((at[0], at[1] + dice.choice([1.6, 1.6, 1.6, 5]), at[2]))
        elif kind == "tuft":
            scene.add("tuft", ORIGIN, (1.2, dice.uniform(0.4, 1), 1.2), blades, (0, QUARTER / 2, 0))
        elif kind == "tree":
            leafy_tree(scene, bark, foliage)
        elif kind == "block":
            size = (dice.choice([1, 1, 4]), dice.choice([1, 1, 3]), dice.choice([1, 1, 3]))
            scene.add("cube", ORIGIN, size, dice.choice([bark, stone]))
        elif kind == "hut":
            block_hut(scene)
        else:
            put(scene, "figure", at)
        scene.sights.append(at)
    rises = dice.choice([LOOKING_ABOUT, LOOKING_OUT])
    return Place(
        is_blocky=True, stands=tuple(stands), rises=rises, cloudiness=0.7, thickest_fog=0.06, deepening=1.3
    )
