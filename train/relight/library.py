"""All the meshes, textures and pictures that scenes are made from: those made by rule, and those of a pack."""

import functools
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from relight import shapes, textures
from relight.dice import Dice, Triple
from relight.shapes import Mesh
from relight.tracer import BOX, FACE, NO_TEXTURE, NODE, TRIANGLE, Floats, Records, Tracer

TRAINING, UNSEEN = "training", "unseen"  # the two halves of a pack, which share nothing
LAND_SIDE = 56  # in vertices


class Shape(NamedTuple):
    first_node: int
    first_triangle: int
    low: Triple
    high: Triple
    metres: Triple = (1, 1, 1)  # the size that an asset has in life


CUBE = Shape(BOX, 0, (-0.5, 0, -0.5), (0.5, 1, 0.5))


def joined(arrays: list[Records], kind: np.dtype[np.void]) -> Records:
    """np.concatenate would drop the padding of the records."""
    return np.frombuffer(bytearray().join(array.tobytes() for array in arrays), kind)


def family_of(original: Path) -> str:
    """Photographs that resemble each other have one name and different numbers."""
    return re.sub(r"\d*(@2x)?$", "", original.stem) or original.stem


class Stock(NamedTuple):
    """Names a library, and is small enough to send to a worker."""

    build: Path  # keeps the compiled tracer
    pack: Path | None
    half: str
    variety: int  # how many meshes and textures each rule makes
    seed: str = ""  # of those


class Library:
    def __init__(self, stock: Stock) -> None:
        self.tracer = Tracer(stock.build)
        self.shapes: dict[str, list[Shape]] = defaultdict(list, cube=[CUBE])
        self.textures: dict[str, list[int]] = defaultdict(list)
        self.files: dict[str, list[bytes]] = defaultdict(list)  # photographs, sprites and fonts
        self.families: list[str] = []  # of each photograph
        self.land_heights: list[Floats] = []
        self.painters: list[Callable[[], Image.Image]] = []
        self.nodes: list[Records] = []
        self.triangles: list[Records] = []
        self.faces: list[Records] = []
        self.node_count = self.triangle_count = 0
        if stock.pack:
            self.add_packed(stock.pack, stock.half)
        self.add_made(Dice(stock.half + stock.seed), stock.variety)
        self.world = [
            textures.all_texels(self.painters),
            joined(self.nodes, NODE),
            joined(self.triangles, TRIANGLE),
            joined(self.faces, FACE),
        ]
        del self.painters, self.nodes, self.triangles, self.faces

    def add_texture(self, kind: str, make: Callable[..., Image.Image], *arguments: object) -> int:
        self.textures[kind].append(len(self.painters))
        self.painters.append(functools.partial(make, *arguments))
        return len(self.painters) - 1

    def add_mesh(self, kind: str, mesh: Mesh, metres: Triple = (1, 1, 1)) -> None:
        triangles, faces = np.zeros(len(mesh.positions), TRIANGLE), np.zeros(len(mesh.positions), FACE)
        triangles["corner"] = mesh.positions[:, 0]
        triangles["sides"] = mesh.positions[:, 1:] - mesh.positions[:, :1]
        vertices = faces["vertices"]
        vertices["normal"], vertices["colour"], vertices["uv"] = mesh.normals, mesh.colours, mesh.uvs
        faces["texture"] = mesh.textures
        low, high = mesh.positions.min(1), mesh.positions.max(1)
        bounds = tuple(low.min(0).tolist()), tuple(high.max(0).tolist())
        self.shapes[kind].append(Shape(self.node_count, self.triangle_count, *bounds, metres))
        self.nodes.append(self.tracer.hierarchy(low, high))
        self.triangles.append(triangles)
        self.faces.append(faces)
        self.node_count += len(self.nodes[-1])
        self.triangle_count += len(triangles)

    def add_made(self, dice: Dice, variety: int) -> None:
        for kind, makers in textures.MAKERS.items():
            for make in makers * variety:
                self.add_texture(kind, make, Dice(dice.random()))
        if photographs := self.files["photograph"]:
            for kind, cut in [*textures.CUTTERS.items()] * variety:
                self.add_texture(kind, cut, Dice(dice.random()), dice.choice(photographs))
        for sides, is_smooth in ((6, False), (10, False), (10, True), (16, True), (24, True)):
            self.add_mesh("ball", shapes.ball(sides, is_smooth))
            self.add_mesh("column", shapes.column(sides, is_smooth))
            self.add_mesh("cone", shapes.column(sides, is_smooth, top=0.02))
        self.add_mesh("roof", shapes.roof())
        self.add_mesh("tuft", shapes.tuft())
        random = np.random.default_rng(dice.getrandbits(32))
        for _ in range(variety):
            for make_mesh in (shapes.rock, shapes.vase, shapes.crown):
                self.add_mesh(make_mesh.__name__, make_mesh(random))
        for _ in range(-(-variety // 4)):
            field = textures.noise(dice, LAND_SIDE, dice.uniform(2.2, 3.5))
            hills, dunes, cliffs = field, np.abs(field), np.tanh(3 * field) + field / 4
            field = dice.choice([hills, dunes, cliffs])
            self.land_heights.append((field - field.min()) / np.ptp(field))
            self.add_mesh("land", shapes.land(self.land_heights[-1], dice.chance(0.7)))
        self.add_mesh("hollow block", shapes.hollow_block())
        self.add_mesh("card", shapes.card())
        for kind, make in [*textures.LEVEL_MAKERS.items()] * -(-variety // 2):
            self.add_texture(kind, make, Dice(dice.random()))

    def add_packed(self, pack: Path, half: str) -> None:
        """pack.py describes the archive."""
        try:
            with zipfile.ZipFile(pack) as archive:
                names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
                members = {Path(name): archive.read(name) for name in names if name.startswith(f"{half}/")}
        except zipfile.BadZipFile as error:
            raise ValueError(f"{pack}: not a pack of assets: {error}") from error
        if not members:
            raise ValueError(f"{pack} has no {half} assets")
        skins = {"": NO_TEXTURE}
        for member in sorted(members, key=lambda member: member.suffix == ".npz"):
            kind, data = member.parent.name, members[member]
            if member.suffix == ".npz":
                self.add_stored_mesh(kind, data, skins)
                continue
            self.files[kind].append(data)
            if kind == "photograph":
                self.families.append(family_of(Path(member.stem.rpartition("-")[0])))
            if kind in ("skin", "painted"):
                skins[member.name] = self.add_texture(kind, textures.opened(data).copy)
            if kind == "painted" and "sky" not in member.name:  # or a sky would be learnt as a wall
                self.add_texture("texels", textures.in_square_texels, data)
            if kind == "sprite":
                self.add_texture(kind, textures.stretched, data)

    def keep_photographs(self, families: list[str]) -> None:
        pairs = zip(self.families, self.files["photograph"], strict=True)
        self.files["photograph"] = [data for family, data in pairs if family in families]
        self.families = [family for family in self.families if family in families]

    def add_stored_mesh(self, kind: str, data: bytes, skins: dict[str, int]) -> None:
        stored = np.load(io.BytesIO(data))
        corners = stored["corners"]
        mesh = Mesh(
            stored["positions"][corners].astype(np.float32),
            stored["normals"][corners].astype(np.float32),
            ((stored["colours"][corners] / 255) ** 2.2).astype(np.float32),
            stored["uvs"][corners].astype(np.float32),
            np.array([skins[name] for name in stored["skins"]], np.int32)[stored["skin_of_triangle"]],
        )
        self.add_mesh(kind, mesh, tuple(stored["metres"].tolist()))


@functools.lru_cache(2)
def library_of(stock: Stock) -> Library:
    """A forked process inherits what is cached."""
    return Library(stock)
