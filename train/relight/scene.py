"""A scene under construction: bodies that move, each made of pieces, and the materials that they wear."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relight.dice import Dice, Triple, scaled
from relight.library import Library, Shape
from relight.tracer import INSTANCE, MATERIAL, NO_TEXTURE, Records

WHITE, ORIGIN = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
STRIDES_PER_SECOND = 1.2


class Material(NamedTuple):
    """tracer.MATERIAL, in its order."""

    tint: Triple = WHITE
    texture: int = NO_TEXTURE
    top_tint: Triple = WHITE
    top_texture: int = NO_TEXTURE
    density: float = 1
    contrast: float = 1
    gloss: float = 0
    glow: float = 0
    is_pixelated: bool = False
    is_cutout: bool = False

    def topped(self, other: "Material") -> "Material":
        return self._replace(top_tint=other.tint, top_texture=other.texture)


def all_over(tint: Triple, texture: int = NO_TEXTURE) -> Material:
    return Material(tint, texture, tint, texture)


def rotations(angles: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, second, first], matrices[:, first, second] = np.sin(angles), -np.sin(angles)
    return matrices


class Scene:
    def __init__(self, dice: Dice, library: Library, asset_share: float) -> None:
        self.dice, self.library, self.asset_share = dice, library, asset_share
        self.bodies: list[tuple[float, ...]] = []
        self.pieces: list[tuple[float, ...]] = []
        self.materials: dict[Material, int] = {}
        self.sights: list[Triple] = []  # what a camera may point at
        # One style for the whole scene, as a game has.
        self.texture_share = dice.choice([0, 0.6, 0.6, 0.95, 0.95, 0.95, 0.95])
        self.vividness = dice.uniform(0.1, 0.8)
        self.roundness = dice.randrange(len(library.shapes["ball"]))
        self.is_pixelated = dice.chance(0.05)
        self.is_unfiltered = dice.chance(0.12)
        self.coarseness = dice.log_uniform(1.5, 5) if dice.chance(0.25) else 1  # old games have large texels
        self.is_clay = dice.chance(0.06)  # untextured and pale, as in a viewport or an architect's model
        self.snow = self.new_snow() if dice.chance(0.07) else None
        self.palette = [self.new_material() for _ in dice.times(2, 7)]
        self.begin(ORIGIN)

    def new_snow(self) -> Material:
        blueness = self.dice.uniform(0, 0.25)
        return all_over((1 - blueness, 1 - blueness / 2, 1), self.dice.choice(self.library.textures["snow"]))

    def new_material(self, kind: str = "") -> Material:
        dice, textures = self.dice, self.library.textures
        if self.is_clay and dice.chance(0.9):
            return all_over(scaled(WHITE, dice.choice([0.7, 0.7, dice.uniform(0.4, 0.9)])))
        material = all_over(dice.colour(self.vividness))
        if dice.chance(self.texture_share) or kind == "pixelated":
            kind = (
                kind
                or dice.choices(["built", "natural", "painted", "skin", "photograph"], [8, 5, 4, 1, 2])[0]
            )
            kind = "pixelated" if self.is_pixelated else kind
            red, green, blue = scaled(WHITE, dice.uniform(0.4, 0.9)) if dice.chance(0.55) else material.tint
            brightness = 2.5 if kind == "painted" else 1.5  # painted textures are dark
            tint = scaled((red + 0.15, green + 0.15, blue + 0.15), brightness)
            material = all_over(tint, dice.choice(textures[kind] or textures["built"]))
        if self.snow and dice.chance(0.7):
            material = material.topped(self.snow)
        return material._replace(
            density=1 if kind == "pixelated" else dice.log_uniform(0.15, 1.3) / self.coarseness,
            contrast=min(dice.uniform(0.25, 1.5), 1),
            gloss=dice.uniform(0, 0.6) if dice.chance(0.2) else 0,
            is_pixelated=kind == "pixelated" or self.is_unfiltered,
        )

    def material(self) -> Material:
        return self.dice.choice(self.palette) if self.dice.chance(0.7) else self.new_material()

    def paint(self) -> Material:
        return (
            self.new_material()
            if self.is_clay or self.dice.chance(0.3)
            else all_over(self.dice.colour(self.vividness))
        )

    def greenery(self, kind: str = "natural") -> Material:
        dice = self.dice
        material = self.new_material(kind)._replace(gloss=0)
        if self.snow or self.is_clay or dice.chance(0.25):
            return material
        green = (dice.uniform(0.08, 0.35), dice.uniform(0.25, 0.55), dice.uniform(0.02, 0.14))
        tint = scaled(green, 1 if material.texture == NO_TEXTURE else 2.5)
        return material._replace(tint=tint, top_tint=tint)

    def cutout(self, kind: str) -> Material:
        texture = self.dice.choice(self.library.textures[kind])
        return all_over(scaled(WHITE, self.dice.uniform(0.7, 1.4)), texture)._replace(is_cutout=True)

    def shape(self, kind: str) -> Shape:
        shapes = self.library.shapes[kind]
        return shapes[self.roundness] if kind in ("ball", "column", "cone") else self.dice.choice(shapes)

    def begin(self, at: Triple, yaw: float = 0, scale: float = 1) -> None:
        """Starts a body. Pieces are placed in its frame, in which it faces along z."""
        self.bodies.append((*at, yaw, scale, 0, 0))

    def set_going(self, speed: float, spin: float) -> None:
        """The present body, in metres and radians a second."""
        self.bodies[-1] = (*self.bodies[-1][:5], speed, spin)

    def add(
        self,
        shape: str | Shape,
        at: Triple,
        size: Triple,
        material: Material,
        angles: Triple = ORIGIN,
        swing: float = 0,
        is_fitted: bool = False,
    ) -> None:
        """A piece stands on `at`, and turns about it by `angles`: about x, then z, then y.

        `swing` is the amplitude of its stride about x. A fitted texture covers each face once.
        """
        mesh = self.shape(shape) if isinstance(shape, str) else shape
        if is_fitted:
            material = material._replace(density=1 / size[1])
        index = self.materials.setdefault(material, len(self.materials))
        numbers = (len(self.bodies) - 1, index, mesh.first_node, mesh.first_triangle)
        self.pieces.append((*numbers, *at, *size, *angles, *mesh.low, *mesh.high, swing, is_fitted))

    def posed(self, seconds: float) -> tuple[Records, Records]:
        """The hierarchy and the instances at that time."""
        table = np.array(self.pieces)
        body, material, first_node, first_triangle = table[:, :4].astype(int).T
        at, size, angles, low, high = table[:, 4:19].reshape(-1, 5, 3).transpose(1, 0, 2)
        swing, is_fitted = table[:, 19:].T
        bodies = np.array(self.bodies)[body]
        yaw, scale, speed, spin = bodies[:, 3:].T
        stride = swing * np.sin(2 * math.pi * STRIDES_PER_SECOND * seconds + body)
        heading = rotations(yaw + spin * seconds, 1)
        turned = heading @ rotations(angles[:, 1], 1) @ rotations(angles[:, 2], 2)
        turned = turned @ rotations(angles[:, 0] + stride, 0)
        # Faces that lay in one plane would fight for each pixel, so no two pieces are quite the same size.
        size = size * scale[:, None] + 2e-3 * (np.arange(len(table))[:, None] * 0.618 % 1)
        offset = at * scale[:, None] + np.outer(speed * seconds, (0, 0, 1))
        position = bodies[:, :3] + (heading @ offset[..., None])[..., 0]

        instances = np.zeros(len(table), INSTANCE)
        instances["to_local"] = turned.transpose(0, 2, 1) / size[..., None]
        instances["position"] = position
        instances["first_node"], instances["first_triangle"] = first_node, first_triangle
        instances["material"] = np.array([tuple(entry) for entry in self.materials], MATERIAL)[material]
        instances["repeats"] = np.where(
            is_fitted[:, None], 1, size * instances["material"]["density"][:, None]
        )
        centre = position + (turned @ (size * (low + high) / 2)[..., None])[..., 0]
        extent = (np.abs(turned) @ (size * (high - low) / 2)[..., None])[..., 0]
        return self.library.tracer.hierarchy(centre - extent, centre + extent), instances
