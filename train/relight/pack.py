"""Packs the assets of sources.py, and some photographs, into one small file for training.

The pack is a ZIP of CREDITS and of members named HALF/KIND/NAME. A mesh's kind is its role in things.py, and
it is a NumPy archive that `stored_mesh` writes. The other kinds are skin (a mesh's texture), painted, sprite,
photograph and font. Only this program needs git, trimesh and the network.
"""

import argparse
import io
import re
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageOps

from relight import sources, textures
from relight.library import TRAINING, UNSEEN, family_of
from relight.shapes import unit_vectors
from relight.tracer import Floats

Member = tuple[str, bytes]
PHOTOGRAPH_SIDE = 768  # at most
STILLS, FRAMES_APART = 4, 70  # from a video
PICTURES, VIDEOS = (".jpg", ".jpeg", ".png"), (".mp4", ".mkv", ".webm")


def checked_out(repository: str, commit: str, downloads: Path) -> Path:
    folder = downloads / commit
    if not folder.exists():
        partial, address = folder.with_suffix(".part"), f"https://github.com/{repository}"
        partial.mkdir(parents=True, exist_ok=True)
        for command in ("init",), ("fetch", "--depth=1", address, commit), ("checkout", "--force", commit):
            subprocess.run(["git", "-C", partial, command[0], "--quiet", *command[1:]], check=True)
        partial.rename(folder)
    return folder


def encoded(image: Image.Image, form: str) -> bytes:
    file = io.BytesIO()
    image.save(file, form, quality=85)
    return file.getvalue()


def half_of(family: str) -> str:
    """Pictures that resemble each other are of one family, and must not straddle the halves."""
    return UNSEEN if zlib.crc32(family.encode()) % 6 == 0 else TRAINING


def stored_mesh(path: Path, metres_per_unit: float, skins: dict[str, bytes]) -> bytes:
    """Fitted to the tracer's unit box, with its base colours only. Adds its textures to `skins`."""
    scene = trimesh.load_scene(path)
    vertices, corners, names = list[Floats](), [], []
    for node in scene.graph.nodes_geometry:
        transform, geometry = scene.graph[node]
        part = scene.geometry[geometry]
        placed = trimesh.transform_points(part.vertices, transform)
        turned = part.vertex_normals @ np.linalg.pinv(transform[:3, :3])
        material, count = part.visual.material, len(part.vertices)
        colour = np.ones(3) if material.baseColorFactor is None else material.baseColorFactor[:3] / 255
        places, name = np.zeros((count, 2)), ""
        if material.baseColorTexture:
            skin = encoded(material.baseColorTexture.convert("RGB").resize((textures.SIDE,) * 2), "PNG")
            name = f"{zlib.crc32(skin):08x}.png"
            skins[name] = skin
            places = part.visual.uv * (1, -1) + (0, 1)  # trimesh counts v upwards
        corners.append(part.faces + sum(map(len, vertices)))
        vertices.append(np.hstack([placed, turned, np.tile(colour, (count, 1)), places]))
        names += [name] * len(part.faces)
    positions, normals, colours, uvs = np.hsplit(np.concatenate(vertices), [3, 6, 9])
    size = np.maximum(np.ptp(positions, axis=0), 1e-3)
    used, skin_of_triangle = np.unique(names, return_inverse=True)
    file = io.BytesIO()
    np.savez(
        file,
        positions=((positions - positions.min(0)) / size - (0.5, 0, 0.5)).astype(np.float16),
        normals=unit_vectors(normals * size).astype(np.float16),
        colours=(255 * colours ** (1 / 2.2)).round().astype(np.uint8),
        uvs=uvs.astype(np.float16),
        corners=np.concatenate(corners).astype(np.int32),
        skins=used,
        skin_of_triangle=skin_of_triangle.astype(np.uint8),
        metres=size * metres_per_unit,
    )
    return file.getvalue()


def kit_members(kit: sources.Kit, folder: Path) -> Iterator[Member]:
    skins: dict[str, bytes] = {}
    for path in sorted([*folder.rglob("*.glb"), *folder.rglob("*.gltf")]):
        for pattern, role, scale in kit.rules:
            if re.match(pattern, path.name):
                yield f"{kit.half}/{role}/{kit.commit[:7]}-{path.stem}.npz", stored_mesh(path, scale, skins)
                break
    for name, skin in skins.items():
        yield f"{kit.half}/skin/{name}", skin


def freedoom_members(folder: Path) -> Iterator[Member]:
    for name, kind in sources.FREEDOOM_FOLDERS.items():
        paths = sorted((folder / name).glob("*.png"))
        for path in paths[::4] if kind == "sprite" else paths:  # most sprites are frames of an animation
            image = Image.open(path).convert("RGBA")
            is_wall = min(image.size) >= 64 and np.array(image)[..., 3].min() == 255
            if kind == "sprite" or is_wall:
                yield f"{half_of(path.name[:4])}/{kind}/{name}-{path.name}", path.read_bytes()


def stills(path: Path) -> list[Image.Image]:
    """Videos show the rooms and streets that most of the photographs lack."""
    with tempfile.TemporaryDirectory() as folder:
        choice = ["-vf", rf"select=eq(mod(n\,{FRAMES_APART})\,10)", "-fps_mode", "passthrough"]
        command = ["ffmpeg", "-v", "error", "-nostdin", "-i", str(path.absolute()), *choice]
        subprocess.run([*command, "-frames:v", str(STILLS), "%d.png"], cwd=folder, check=True)
        return [Image.open(still).convert("RGB") for still in sorted(Path(folder).iterdir())]


def photograph_members(folder: Path) -> Iterator[Member]:
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in PICTURES + VIDEOS)
    if not paths:
        raise ValueError(f"{folder} holds no JPEG, PNG or video")
    for path in paths:
        is_picture = path.suffix.lower() in PICTURES
        for number, image in enumerate(
            [ImageOps.exif_transpose(Image.open(path))] if is_picture else stills(path)
        ):
            image = image.convert("RGB")
            image.thumbnail((PHOTOGRAPH_SIDE, PHOTOGRAPH_SIDE))
            yield f"{half_of(family_of(path))}/photograph/{path.name}-{number}.jpg", encoded(image, "JPEG")


def members(photographs: Path, downloads: Path) -> Iterator[Member]:
    yield from photograph_members(photographs)
    for half, names in sources.FONTS.items():
        yield from ((f"{half}/font/{name}", Path(sources.FONT_FOLDER, name).read_bytes()) for name in names)
    for kit in sources.KITS:
        yield from kit_members(kit, checked_out(kit.repository, kit.commit, downloads))
    freedoom = checked_out(*sources.FREEDOOM, downloads)
    yield from freedoom_members(freedoom)
    lines = [f"github.com/{kit.repository}: {kit.credit}" for kit in sources.KITS]
    lines += ["DejaVu fonts (dejavu-fonts.github.io): Bitstream Vera licence"]
    lines += [f"github.com/{sources.FREEDOOM[0]}:", (freedoom / "COPYING.adoc").read_text("utf-8")]
    yield "CREDITS", "\n".join(lines).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pack", type=Path, help="the file to write")
    parser.add_argument("photographs", type=Path, help="a folder of them")
    parser.add_argument("downloads", type=Path, help="a folder that keeps the repositories")
    options = parser.parse_args()
    partial = options.pack.with_suffix(".part")
    try:
        contents = dict(members(options.photographs, options.downloads))  # kits may share a skin
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in contents.items():
                archive.writestr(name, data)
        partial.replace(options.pack)
    except (OSError, RuntimeError, ValueError, subprocess.CalledProcessError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
