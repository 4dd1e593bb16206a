"""Draws a scene to try a model on: a yard of plain colours, with no shadows and no anti-aliasing."""

import argparse
import math
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from relight import things, views
from relight.dice import Dice
from relight.library import TRAINING, Library, Stock
from relight.scene import Material, Scene, all_over
from relight.shots import Look, Shot
from relight.studio import Studio

WIDTH, HEIGHT = 640, 400
PLASTER, STONE, PAVING = (0.8, 0.72, 0.58), (0.66, 0.64, 0.6), (0.46, 0.48, 0.5)
WOOD, RED, BLUE, GREEN = (0.55, 0.33, 0.15), (0.62, 0.16, 0.1), (0.16, 0.3, 0.55), (0.22, 0.42, 0.12)
# What stands in the yard: its maker, x and z, its heading, and the colours that it takes in turn.
THINGS = (
    (things.house, (-3.6, 10), 0.25, (PLASTER, STONE, RED, WOOD, BLUE)),
    (things.arch, (2.6, 7), -0.1, (STONE,)),
    (things.stairs, (3.6, 10.5), math.pi, (STONE,)),
    (things.crates, (2.2, 2.6), -0.5, (WOOD,)),
    (things.sofa, (-2.2, 3.4), 2.6, (BLUE, PLASTER)),
    (things.table, (-1.2, 1.2), 0.4, (WOOD, RED, PLASTER, BLUE)),
    (things.figure, (0.7, 1.6), 3.4, (PLASTER, RED, BLUE)),
    (things.car, (-0.2, 6), 2.3, (RED, STONE)),
    (things.tree, (6.5, 11), 0, (GREEN,)),
)
CAMERA = views.Camera(np.array([0, 2.5, -4.4]), yaw=0, rise=-0.16, focal_length=560)


class PlainScene(Scene):
    """Its things take the colours of `paints`, in place of random materials."""

    paints: tuple[Material, ...] = (all_over(WOOD),)

    def new_material(self, kind: str = "") -> Material:
        self.paints = (*self.paints[1:], self.paints[0])
        return self.paints[-1]

    material = paint = new_material
    greenery = cutout = new_material


def yard(library: Library) -> Shot:
    scene = PlainScene(Dice("yard"), library, asset_share=0)
    scene.roundness = -1
    scene.add("cube", (0, -1, 0), (400, 1, 400), all_over(PAVING))
    scene.add("cube", (0, 0, 14), (60, 2.6, 0.5), all_over(PLASTER))
    for make, (x, z), heading, colours in THINGS:
        scene.dice, scene.paints = Dice(f"{make.__name__} 0"), tuple(map(all_over, colours))
        scene.begin((x, 0, z), heading)
        make(scene)
    view = views.bare_view()
    view["source"], view["colour"], view["ambient"] = views.direction(2.4, 0.9), 0.6, 0.55
    view["zenith"], view["horizon"] = (0.15, 0.35, 0.8), (0.55, 0.68, 0.85)
    CAMERA.aim(view, 0, WIDTH)
    nodes, instances = scene.posed(0)
    no_overlay = np.zeros((WIDTH, WIDTH, 4), np.uint8)
    return Shot(np.repeat(view, 1), [nodes], [instances], no_overlay, Look(is_smooth=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="the picture to write")
    parser.add_argument("--build", type=Path, default=Path("build"), help="keeps the compiled tracer")
    options = parser.parse_args()
    library = Library(Stock(options.build, None, TRAINING, variety=1))
    square = Studio(library, options.build, torch.device("cpu")).render([yard(library)], 1).plain[0, 0]
    middle = square[(WIDTH - HEIGHT) // 2 :][:HEIGHT]
    Image.fromarray((255 * middle).round().byte().numpy()).save(options.picture)


if __name__ == "__main__":
    main()
