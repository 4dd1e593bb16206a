"""Meshes made by rule. Each stands on y = 0 and about fills the tracer's unit box."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relight.tracer import NO_TEXTURE, Floats


class Mesh(NamedTuple):
    """Arrays are [triangle][vertex][component]."""

    positions: Floats
    normals: Floats
    colours: Floats
    uvs: Floats
    textures: NDArray[np.int32]  # one for each triangle


def white_mesh(positions: ArrayLike, normals: ArrayLike | None = None, uvs: ArrayLike = 0) -> Mesh:
    """Without normals it is faceted. Triangles with no area are dropped."""
    corners = np.array(positions, np.float32)
    planes = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    has_area = np.linalg.norm(planes, axis=1) > 1e-7
    fields = [
        np.broadcast_to(np.array(field, np.float32), (len(corners), 3, size))[has_area]
        for field, size in (
            (corners, 3),
            (planes[:, None] if normals is None else normals, 3),
            (1, 3),
            (uvs, 2),
        )
    ]
    return Mesh(fields[0], fields[1], fields[2], fields[3], np.full(has_area.sum(), NO_TEXTURE, np.int32))


def grid_triangles(grid: ArrayLike) -> Floats:
    """Two for each cell of [row][column][component]."""
    g = np.array(grid, np.float32)
    halves = [(g[:-1, :-1], g[1:, :-1], g[1:, 1:]), (g[:-1, :-1], g[1:, 1:], g[:-1, 1:])]
    return np.concatenate([np.stack(half, 2).reshape(-1, 3, g.shape[2]) for half in halves])


def unit_vectors(vectors: ArrayLike) -> Floats:
    array = np.array(vectors, np.float32)
    return np.array(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12))


def lathe(radii: ArrayLike, heights: ArrayLike, sides: int, is_smooth: bool, dents: ArrayLike = 1) -> Mesh:
    """Turns an outline about the y axis. A repeated point makes a crease. `dents` scales each vertex's radius."""
    radius, height = np.array(radii, np.float32)[:, None], np.array(heights, np.float32)[:, None]
    turns = np.arange(sides + 1) % sides
    angle = (turns + 0.5) * 2 * np.pi / sides

    def turned(outward: ArrayLike, upward: ArrayLike) -> Floats:
        parts = np.broadcast_arrays(outward * np.cos(angle), upward, outward * np.sin(angle))
        return grid_triangles(np.stack(parts, 2))

    normals = unit_vectors(turned(np.gradient(height, axis=0), -np.gradient(radius, axis=0)))
    dented = (radius * np.broadcast_to(np.array(dents), (len(radius), sides)))[:, turns]
    return white_mesh(turned(dented, height), normals if is_smooth else None)


def ball(sides: int, is_smooth: bool, dents: ArrayLike = 1) -> Mesh:
    latitudes = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe(np.sin(latitudes) / 2, (1 - np.cos(latitudes)) / 2, sides, is_smooth, dents)


def column(sides: int, is_smooth: bool, top: float = 0.5) -> Mesh:
    return lathe([0, 0.5, 0.5, top, top, 0], [0, 0, 0, 1, 1, 1], sides, is_smooth)


def rock(random: np.random.Generator) -> Mesh:
    sides = 2 * int(random.integers(3, 6))
    return ball(sides, random.random() < 0.4, random.uniform(0.7, 1.2, (sides // 2 + 1, sides)))


def vase(random: np.random.Generator) -> Mesh:
    radii = np.interp(np.linspace(0, 3, 7), range(4), random.uniform(0.12, 0.5, 4))
    lip = [radii[-1], 0.8 * radii[-1], 0]
    return lathe([*radii, *lip], [*np.linspace(0, 1, 7), 1, 1, 0.5], int(random.integers(6, 15)), True)


def roof() -> Mesh:
    """A ridge along z, with its gables."""
    front, back = np.array([[(-0.5, 0, z), (0, 1, z), (0.5, 0, z), (-0.5, 0, z)] for z in (-0.5, 0.5)])
    return white_mesh(np.concatenate([grid_triangles([front, back]), [front[:3], back[:3]]]))


def cards(centres: Floats, across: Floats, upward: Floats, normals: Floats) -> Mesh:
    """Squares that each show a whole texture."""
    uvs = grid_triangles(0.999 * np.array([[(0, 0), (1, 0)], [(0, 1), (1, 1)]]))
    corners = centres + across * (uvs[..., :1, None] - 0.5).swapaxes(2, 3)
    corners = (corners + upward * (0.5 - uvs[..., 1:, None]).swapaxes(2, 3)).transpose(2, 0, 1, 3)
    return white_mesh(
        corners.reshape(-1, 3, 3), normals.repeat(2, 0)[:, None], np.tile(uvs, (len(centres), 1, 1))
    )


def tuft() -> Mesh:
    """Two crossed cards, shaded like the ground that they stand on."""
    up = np.array([[0, 1, 0]] * 2, np.float32)
    return cards(up / np.float32(2), np.array([[1, 0, 0], [0, 0, 1]], np.float32), up, up)


def card() -> Mesh:
    """Upright, and facing along z."""
    across, up, ahead = np.eye(3, dtype=np.float32)[:, None]
    return cards(up / np.float32(2), across, up, ahead)


def hollow_block() -> Mesh:
    """Six cards round the unit box."""
    outward = np.concatenate([np.eye(3), -np.eye(3)]).astype(np.float32)
    upward = np.array([[0, 1, 0], [0, 0, 1], [0, 1, 0]] * 2, np.float32)
    centres = (0.498 * outward + (0, 0.5, 0)).astype(np.float32)
    return cards(centres, np.cross(upward, outward).astype(np.float32), upward, outward)


def crown(random: np.random.Generator) -> Mesh:
    """A tree's leaves, as cards at all angles."""
    offsets = random.uniform(-0.27, 0.27, (random.integers(8, 20), 3))
    across = unit_vectors(random.normal(size=offsets.shape))
    upward = unit_vectors(np.cross(across, random.normal(size=offsets.shape)))
    half = np.float32(0.5)
    centres = (offsets + (0, 0.5, 0)).astype(np.float32)
    return cards(centres, across * half, upward * half, unit_vectors(offsets + (0, 0.4, 0)))


def land(heights: Floats, is_smooth: bool) -> Mesh:
    """From [z][x] heights of 0 to 1."""
    steps = len(heights) - 1
    z, x = np.indices(heights.shape) / steps - 0.5
    down, across = np.gradient(heights * steps)
    normals = grid_triangles(np.stack([-across, np.ones_like(x), -down], 2))
    return white_mesh(grid_triangles(np.stack([x, heights, z], 2)), normals if is_smooth else None)
