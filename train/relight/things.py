"""What stands about in a scene. Each function adds pieces to the present body."""

import math
from collections.abc import Callable

from relight.dice import Triple, scaled
from relight.scene import ORIGIN, WHITE, Material, Scene, all_over

SIDES = (-1, 1)
QUARTER = math.pi / 2


def clutter(scene: Scene, at: Triple, width: float, depth: float, size: float) -> None:
    dice = scene.dice
    for _ in dice.times(0, 5):
        across = size * dice.log_uniform(0.4, 1.5)
        scene.add(
            dice.choice(["cube", "cube", "ball", "column", "vase"]),
            (at[0] + dice.either_way(width / 2), at[1], at[2] + dice.either_way(depth / 2)),
            (across, across * dice.log_uniform(0.4, 2), across * dice.log_uniform(0.7, 1.4)),
            scene.paint(),
            (0, dice.uniform(0, math.tau), 0),
            is_fitted=True,
        )


def table(scene: Scene) -> None:
    """Or a chair."""
    dice, wood = scene.dice, scene.material()
    is_chair, leg, thickness = dice.chance(0.45), dice.choice(["cube", "column"]), dice.uniform(0.04, 0.1)
    width, depth = (0.5, 0.5) if is_chair else (dice.uniform(0.8, 2.2), dice.uniform(0.6, 1.2))
    height = 0.42 if is_chair else dice.uniform(0.4, 0.85)
    scene.add("cube", (0, height, 0), (width, thickness, depth), wood)
    for x in SIDES:
        for z in SIDES:
            at = (x * (width / 2 - 0.07), 0, z * (depth / 2 - 0.07))
            scene.add(leg, at, (thickness, height, thickness), wood)
    if is_chair:
        scene.add("cube", (0, height, -0.23), (width, dice.uniform(0.3, 0.6), 0.05), wood, (-0.1, 0, 0))
    else:
        clutter(scene, (0, height + thickness, 0), 0.8 * width, 0.7 * depth, 0.2)


def shelves(scene: Scene) -> None:
    dice, wood = scene.dice, scene.material()
    width, depth, gap, count = dice.uniform(0.8, 2), dice.uniform(0.3, 0.6), 0.42, dice.randint(2, 5)
    scene.add("cube", (0, 0, -depth / 2), (width, gap * count, 0.03), wood)
    for x in SIDES:
        scene.add("cube", (x * width / 2, 0, 0), (0.05, gap * count, depth), wood)
    for level in range(count + 1):
        scene.add("cube", (0, gap * level, 0), (width, 0.04, depth), wood)
        clutter(scene, (0, gap * level + 0.04, 0), 0.8 * width, 0.3 * depth, 0.14)


def sofa(scene: Scene) -> None:
    dice, cloth, cushion = scene.dice, scene.material(), scene.material()
    width, depth = dice.uniform(0.8, 2.2), dice.uniform(0.8, 1.8)
    scene.add("cube", (0, dice.uniform(0, 0.15), 0), (width, 0.33, depth), cloth)
    scene.add("cube", (0, 0, -depth / 2), (width, dice.uniform(0.7, 1.1), 0.2), cloth)
    for x in SIDES:
        scene.add("cube", (x * width / 2, 0, 0), (0.2, 0.62, depth), cloth)
        at = (x * dice.uniform(0, width / 3), 0.35, 0.3 - depth / 2)
        scene.add("ball", at, (0.5, 0.4, 0.22), cushion, (-0.4, 0, 0))


def crates(scene: Scene) -> None:
    """Or barrels."""
    dice, wood = scene.dice, scene.material()
    shape, size = dice.choice(["cube", "cube", "column"]), dice.uniform(0.5, 1.2)
    for pile in dice.times(1, 4):
        x, z = pile * size * 1.15, dice.either_way(size / 2)
        for level in dice.times(1, 3):
            at, angles = (x + dice.either_way(0.1), level * size, z), (0, dice.either_way(0.4), 0)
            scene.add(shape, at, (size, size, size), wood, angles, is_fitted=True)


def stairs(scene: Scene) -> None:
    dice, stone = scene.dice, scene.material()
    width, rise, run = dice.uniform(1, 4), dice.uniform(0.14, 0.3), dice.uniform(0.25, 0.5)
    count = dice.randint(3, 10)
    for step in range(count):
        depth = 1.5 + run * (count - step)
        scene.add("cube", (0, rise * step, depth / 2 - 2), (width, rise, depth), stone)


def arch(scene: Scene) -> None:
    dice, stone = scene.dice, scene.material()
    span, height, thickness = dice.uniform(1.6, 5), dice.uniform(1.8, 3.5), dice.uniform(0.3, 0.8)
    shape, depth = dice.choice(["cube", "column"]), thickness * dice.log_uniform(1, 3)
    for x in SIDES:
        scene.add(shape, (x * span / 2, 0, 0), (thickness, height, thickness), stone)
        for y in (0, height - 0.2):
            scene.add("cube", (x * span / 2, y, 0), (1.35 * thickness, 0.2, 1.35 * depth), stone)
    if dice.chance(0.5):
        scene.add("cube", (0, height, 0), (span + 2 * thickness, thickness, depth), scene.material())
        return
    for block in range(7):
        angle, radius = (block - 3) * math.pi / 7, (span - thickness) / 2
        at = (-radius * math.sin(angle), height + radius * math.cos(angle), 0)
        scene.add("cube", at, (0.46 * (radius + thickness), thickness, depth), stone, (0, 0, angle))


def fence(scene: Scene) -> None:
    dice, wood = scene.dice, scene.material()
    count, gap, height = dice.randint(4, 14), dice.log_uniform(0.2, 1.3), dice.uniform(0.6, 1.4)
    if dice.chance(0.3):
        scene.add("cube", ORIGIN, (count * gap, height, dice.uniform(0.2, 0.6)), wood)
        return
    for post in range(count):
        scene.add("cube", ((post + 0.5 - count / 2) * gap, 0, 0), (0.1, height, 0.08), wood)
    for share in (0.35, 0.8):
        scene.add("cube", (0, share * height, 0.06), (count * gap, 0.1, 0.04), wood)


def machine(scene: Scene) -> None:
    """Parts that grow out of each other, as in a CAD assembly."""
    dice, metals = scene.dice, [scene.material(), scene.paint(), scene.paint()]
    joints: list[Triple] = [(0, 0.5, 0)]
    scene.add("cube", ORIGIN, (dice.uniform(0.6, 1.6), 0.7, dice.uniform(0.6, 1.6)), metals[0])
    for _ in dice.times(4, 20):
        x, y, z = dice.choice(joints)
        joints.append((x + dice.either_way(0.45), y + dice.uniform(-0.1, 0.5), z + dice.either_way(0.45)))
        girth = dice.log_uniform(0.1, 0.8)
        size = (girth, dice.log_uniform(0.1, 1.4), girth)
        angles = (dice.randrange(4) * QUARTER, dice.randrange(4) * QUARTER, 0)
        shape = dice.choice(["cube", "cube", "column", "column", "ball", "cone", "vase"])
        scene.add(shape, joints[-1], size, dice.choice(metals), angles)


def rocks(scene: Scene) -> None:
    dice, stone = scene.dice, scene.new_material("natural")
    size = dice.log_uniform(0.4, 3)
    for _ in dice.times(1, 4):
        at = (dice.either_way(size), -0.25 * size, dice.either_way(size))
        extent = (size * dice.uniform(0.6, 1.5), size * dice.uniform(0.5, 1.2), size * dice.uniform(0.6, 1.5))
        scene.add("rock", at, extent, stone, (dice.either_way(0.3), dice.uniform(0, math.tau), 0))


def tree(scene: Scene) -> None:
    dice = scene.dice
    height, width, girth = dice.uniform(1, 3), dice.uniform(1.8, 3.6), dice.uniform(0.2, 0.5)
    scene.add("column", (0, -0.5, 0), (girth, height + 1.2, girth), scene.palette[0])
    shape = dice.choice(["cone", "ball", "rock", "crown", "crown"])
    foliage = scene.cutout("leaves") if shape == "crown" else scene.greenery()
    for tier in dice.times(2, 4):
        if shape == "cone":
            across = width * (1 - 0.2 * tier)
            scene.add(
                shape, (0, 0.7 * height + 0.3 * width * tier, 0), (across, 0.6 * width, across), foliage
            )
        else:
            at = (dice.either_way(width / 4), height + dice.uniform(-0.3, 0.7), dice.either_way(width / 4))
            size = scaled(WHITE, width * dice.uniform(0.5, 0.9))
            scene.add(shape, at, size, foliage, swing=dice.uniform(0, 0.03))


def card_tree(scene: Scene) -> None:
    size = scene.dice.uniform(2.5, 7)
    scene.add("tuft", (0, -0.1, 0), (size, size, size), scene.cutout("tree"))


def weeds(scene: Scene) -> None:
    dice, blades = scene.dice, scene.cutout("grass")
    for _ in dice.times(2, 10):
        at, size = (dice.either_way(1.5), -0.05, dice.either_way(1.5)), dice.log_uniform(0.4, 1.3)
        scene.add("tuft", at, (size, size, size), blades, (0, dice.uniform(0, math.tau), 0), swing=0.05)


def car(scene: Scene) -> None:
    dice, body, trim = scene.dice, scene.paint()._replace(gloss=0.5), scene.paint()
    rubber = all_over(scaled(WHITE, dice.uniform(0.01, 0.07)))
    width, length, wheel = dice.uniform(1.3, 1.9), dice.uniform(2, 4.8), dice.uniform(0.5, 0.9)
    height, cabin = dice.uniform(0.35, 0.75), length * dice.uniform(0.3, 0.6)
    scene.add(dice.choice(["cube", "cube", "ball"]), (0, wheel / 3, 0), (width, height, length), body)
    floor, middle = wheel / 3 + 0.7 * height, dice.either_way(length / 6)
    if length < 2.8:  # a kart, with its driver
        scene.add("ball", (0, floor - 0.2, 0), (0.65, 0.9, 0.6), trim)
        scene.add("ball", (0, floor + 0.6, 0), (0.5, 0.5, 0.5), scene.paint())
    else:
        scene.add("cube", (0, floor, middle), (0.85 * width, 0.65, cabin), rubber)
        scene.add("cube", (0, floor + 0.65, middle), (0.88 * width, 0.07, cabin + 0.06), body)
    for z in SIDES:
        scene.add("cube", (0, wheel / 3, z * length / 2), (width, 0.14, 0.2), trim)
        for x in SIDES:
            axle, outward = (x * (width / 2 - 0.2), wheel / 2, z * length / 3), (0, 0, -x * QUARTER)
            scene.add("column", axle, (wheel, 0.3, wheel), rubber, outward)
            scene.add("column", axle, (wheel / 2, 0.32, wheel / 2), trim, outward)


def figure(scene: Scene) -> None:
    dice, skin, shirt, trousers = scene.dice, scene.paint(), scene.paint(), scene.paint()
    shape = "cube" if scene.is_pixelated else dice.choice(["cube", "ball", "ball", "column"])
    hip, chest, head = dice.uniform(0.5, 0.95), dice.uniform(0.5, 0.7), dice.log_uniform(0.24, 0.55)
    width, stride = dice.uniform(0.38, 0.65), dice.uniform(0, 0.7)
    scene.add(shape, (0, hip - 0.12, 0), (width, chest + 0.16, 0.6 * width), shirt, is_fitted=True)
    scene.add("cube" if shape == "cube" else "ball", (0, hip + chest, 0), (head, head, head), skin)
    if dice.chance(0.4):  # a pack
        scene.add("cube", (0, hip + 0.15, -0.4 * width), (0.3, 0.4, 0.2), scene.material())
    if dice.chance(0.5):
        brim = head * dice.uniform(1, 1.8)
        scene.add(
            dice.choice(["cone", "ball"]), (0, hip + chest + 0.7 * head, 0), (brim, head / 2, brim), trousers
        )
    for x in SIDES:
        scene.add(
            "ball", (0.2 * x * head, hip + chest + 0.5 * head, 0.43 * head), scaled(WHITE, head / 6), trousers
        )
        leg, arm = (0.42 * width, hip + 0.05, 0.42 * width), (0.3 * width, 1.1 * chest, 0.3 * width)
        scene.add(shape, (x * width / 4, hip + 0.05, 0), leg, trousers, (math.pi, 0, 0), x * stride)
        angles = (math.pi + dice.either_way(0.6), 0, x * dice.uniform(0.1, 0.5))
        scene.add(shape, (x * width / 2, hip + chest - 0.03, 0), arm, skin, angles, -x * stride)


def pillar(scene: Scene, at: Triple, size: Triple, shape: str, stone: Material) -> None:
    scene.add(shape, at, size, stone)
    for y in (0, size[1] - 0.24):
        scene.add("cube", (at[0], y, at[2]), (1.4 * size[0], 0.24, 1.4 * size[2]), stone)


def monument(scene: Scene) -> None:
    dice = scene.dice
    girth = dice.uniform(0.3, 0.8)
    pillar(
        scene, ORIGIN, (girth, dice.uniform(1, 4), girth), dice.choice(["cube", "column"]), scene.material()
    )


def sign(scene: Scene) -> None:
    dice, height = scene.dice, scene.dice.uniform(1.2, 3)
    scene.add("column", ORIGIN, (0.12, height + 0.3, 0.12), scene.material())
    size = (dice.uniform(0.6, 2.4), dice.uniform(0.5, 1.2), 0.08)
    scene.add("cube", (0, height, 0.08), size, scene.new_material(), is_fitted=True)


def cabinet(scene: Scene) -> None:
    dice = scene.dice
    width, height = dice.uniform(0.6, 2), dice.uniform(0.6, 2)
    scene.add("cube", ORIGIN, (width, height, 0.6), scene.material(), is_fitted=True)
    scene.add("cube", (0, height, 0), (width + 0.08, 0.06, 0.7), scene.material())
    clutter(scene, (0, height + 0.06, 0), 0.8 * width, 0.3, 0.2)


def pot_plant(scene: Scene) -> None:
    size = scene.dice.uniform(0.7, 1.3)
    scene.add(scene.dice.choice(["vase", "column"]), ORIGIN, (0.45, 0.45, 0.45), scene.material())
    scene.add("crown", (0, 0.35, 0), (size, size, size), scene.cutout("leaves"))


def litter(scene: Scene) -> None:
    clutter(scene, ORIGIN, 1.8, 1.8, 0.6)


def facade(scene: Scene, width: float, depth: float, floors: int, is_turned: bool) -> None:
    """Each piece goes through the house, and so shows on two opposite walls."""
    dice, trim, glass = scene.dice, scene.material(), scene.paint()
    glass = glass._replace(tint=scaled(glass.tint, dice.uniform(0.1, 1)))
    bays, sill = (
        dice.randint(2, 3),
        dice.choice([0, dice.log_uniform(0.06, 0.6), dice.log_uniform(0.06, 0.6)]),
    )
    across, up = dice.uniform(0.7, 1.5), dice.uniform(0.9, 1.6)
    has_balconies, has_ribs = dice.chance(0.2), dice.chance(0.25)

    def add(x: float, y: float, size: Triple, material: Material) -> None:
        at, yaw = ((0, y, x), QUARTER) if is_turned else ((x, y, 0), 0)
        scene.add("cube", at, (size[0], size[1], depth + size[2]), material, (0, yaw, 0))

    for bay in range(bays):
        x = width * ((bay + 0.5) / bays - 0.5)
        if has_ribs:
            add(x + width / bays / 2, 0, (0.35, 3 * floors, 0.4), trim)
        for y in range(1, 3 * floors, 3):
            if (bay, y, is_turned) == (1, 1, False):  # a door, under a canopy
                add(x, 0, (across, 2.1, 0.04), glass)
                add(x, 2.3, (1.7 * across, 0.1, dice.uniform(0.2, 2)), trim)
                continue
            add(x, y, (across, up, 0.04), glass)
            if sill:
                for level in (y - 0.12, y + up):
                    add(x, level, (across + 0.24, 0.12, sill), trim)
                for side in SIDES:
                    add(x + side * across / 2, y, (0.1, up, 0.7 * sill), trim)
            if has_balconies and y > 1:
                add(x, y - 0.9, (1.3 * across, 0.8, 1.6), trim)


def house(scene: Scene) -> None:
    """About 7 metres wide and deep."""
    dice, walls, trim, roof = scene.dice, scene.material(), scene.material(), scene.material()
    width, depth, floors = dice.uniform(4.5, 7.8), dice.uniform(4.5, 7.5), dice.choice([1, 1, 2, 2, 3, 4])
    top, eaves = 3 * floors, dice.uniform(0.2, 1.4)
    scene.add("cube", (0, -2, 0), (width, top + 2, depth), walls)
    if dice.chance(0.6):
        scene.add("roof", (0, top, 0), (width + eaves, dice.uniform(1, 3), depth + eaves), roof)
        scene.add("cube", (dice.either_way(1.5), top, dice.either_way(1.5)), (0.6, 2.8, 0.6), walls)
    else:
        scene.add("cube", (0, top, 0), (width + eaves, 0.3, depth + eaves), roof)
        clutter(scene, (0, top + 0.3, 0), 0.7 * width, 0.7 * depth, 1)
    for floor in range(dice.choice([0, 1, floors])):
        scene.add("cube", (0, 3 * floor - 0.1, 0), (width + 0.25, 0.25 if floor else 0.7, depth + 0.25), trim)
    if dice.chance(0.85):
        facade(scene, width, depth, floors, is_turned=False)
    if dice.chance(0.7):
        facade(scene, depth, width, floors, is_turned=True)


MAKERS: dict[str, list[Callable[[Scene], None]]] = {
    "furniture": [table, table, table, table, shelves, sofa, sofa, cabinet, pot_plant],
    "prop": [
        crates,
        crates,
        crates,
        machine,
        machine,
        fence,
        fence,
        stairs,
        arch,
        rocks,
        monument,
        sign,
        litter,
    ],
    "plant": [tree, tree, tree, tree, tree, card_tree, weeds, rocks],
    "vehicle": [car],
    "figure": [figure],
    "building": [house],
}
TOP_SPEEDS = {"vehicle": 8, "figure": 2.5}  # metres a second


def put(scene: Scene, role: str, at: Triple, yaw: float | None = None, scale: float = 1) -> None:
    """Adds a body: an asset of that role, or one made by rule."""
    dice, assets = scene.dice, scene.library.shapes[role]
    heading = dice.uniform(0, math.tau) if yaw is None else yaw
    scene.begin(at, heading, scale if role == "building" else scale * dice.log_uniform(0.8, 1.3))
    if role in TOP_SPEEDS and dice.chance(0.7):
        scene.set_going(dice.uniform(0, TOP_SPEEDS[role]), dice.either_way(0.7))
    if assets and dice.chance(scene.asset_share):
        asset = dice.choice(assets)
        scene.add(asset, ORIGIN, asset.metres, all_over(scaled(WHITE, dice.uniform(0.6, 1.1))))
    else:
        before = len(scene.pieces)
        while len(scene.pieces) == before:  # clutter may come to nothing, and a scene must not be empty
            dice.choice(MAKERS[role])(scene)
    scene.sights.append((at[0], at[1] + 0.7 * scale, at[2]))
