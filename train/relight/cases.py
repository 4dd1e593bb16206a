"""Renders the pictures that evaluate.py scores a model on, from assets and seeds that training never sees."""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

from common.loop import positive
from PIL import Image
from torch import Tensor

from relight import overlays
from relight.library import UNSEEN, Library, Stock
from relight.shots import Brief, make_shot
from relight.studio import Studio, best_device


class Set(NamedTuple):
    name: str
    overlay: overlays.Kind
    asset_share: float
    count_share: float


SETS = (
    Set("made", overlays.nothing, 0, 1),
    Set("assets", overlays.nothing, 1, 1),
    Set("overlays", overlays.display, 0.5, 0.5),
    Set("menus", overlays.menu, 0, 0.2),
    Set("art", overlays.flat_art, 0, 0.2),
    Set("photographs", overlays.photograph, 0, 0.5),
)
SCENE_ROUNDS = 16
USES = ("validation", "test")


def library_for(use: str, build: Path, pack: Path, variety: int) -> Library:
    """The uses share no photograph, since a few of them decide that set's score."""
    library = Library(Stock(build, pack, UNSEEN, variety, use))
    library.keep_photographs(sorted(set(library.families))[USES.index(use) :: len(USES)])
    return library


def save(picture: Tensor, path: Path) -> None:
    Image.fromarray((255 * picture[0, 0]).round().byte().squeeze(2).cpu().numpy()).save(
        path, compress_level=1
    )


def write_case(studio: Studio, library: Library, kind: Set, side: int, use: str, stem: Path) -> None:
    brief = Brief(side, asset_share=kind.asset_share, overlay=kind.overlay)
    shot = make_shot(f"{use} {kind.name} {stem.name}", library, brief)
    is_scene = kind.overlay is overlays.nothing
    if shot.overlay[..., 3].min() == 255:  # nothing of the scene shows
        Image.fromarray(shot.overlay[..., :3]).save(stem.with_suffix(".input.png"))
        return
    pictures = studio.render([shot], SCENE_ROUNDS if is_scene else 1)
    save(pictures.plain, stem.with_suffix(".input.png"))
    if is_scene:
        save(pictures.target(), stem.with_suffix(".target.png"))
    else:
        save((pictures.known == 0).float(), stem.with_suffix(".kept.png"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder to make")
    parser.add_argument("assets", type=Path, help="from relight.pack")
    parser.add_argument("--build", type=Path, default=Path("build"), help="keeps the compiled tracer")
    parser.add_argument("--count", type=positive(int), default=100, help="scenes in a set (default: 100)")
    parser.add_argument("--side", type=positive(int), default=512, help="of a picture (default: 512)")
    parser.add_argument(
        "--use",
        choices=USES,
        default="validation",
        help="make choices on the first (the default), and report the second",
    )
    options = parser.parse_args()
    try:
        library = library_for(options.use, options.build, options.assets, min(options.count, 16))
        studio = Studio(library, options.build, best_device())
        for kind in SETS:
            (options.cases / kind.name).mkdir(parents=True)
            for number in range(math.ceil(kind.count_share * options.count)):
                stem = options.cases / kind.name / f"{number:03}"
                write_case(studio, library, kind, options.side, options.use, stem)
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
