"""Draws a sheet of training pairs, to look at."""

import argparse
from pathlib import Path

import torch
from PIL import Image

from relight.library import TRAINING, UNSEEN, Library, Stock
from relight.shots import Brief, make_shot
from relight.studio import Studio, best_device


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("sheet", type=Path, help="the picture to write")
    parser.add_argument("seeds", nargs="+", help="any words; each gives a column")
    parser.add_argument("--assets", type=Path, help="a pack of meshes and pictures")
    parser.add_argument("--unseen", action="store_true", help="use the assets that training never sees")
    parser.add_argument("--build", type=Path, default=Path("build"), help="keeps the compiled tracer")
    parser.add_argument("--side", type=int, default=256, help="of a picture")
    parser.add_argument("--rounds", type=int, default=2, help="of 8 paths for each pixel")
    parser.add_argument("--variety", type=int, default=8, help="textures that each rule makes")
    parser.add_argument(
        "--parts", action="store_true", help="add rows for each control, the mask and the hints"
    )
    options = parser.parse_args()
    half = UNSEEN if options.unseen else TRAINING
    library = Library(Stock(options.build, options.assets, half, options.variety))
    shots = [
        make_shot(seed, library, Brief(options.side, asset_share=1 if options.unseen else None))
        for seed in options.seeds
    ]
    pictures = Studio(library, options.build, best_device()).render(shots, options.rounds)
    rows = [pictures.plain, pictures.target()]
    if options.parts:
        rows += [
            pictures.target(tone=0),
            pictures.target(structure=0),
            pictures.kept.expand_as(pictures.plain),
        ]
        rows += [0.5 + pictures.hints[..., first : first + 3] / 4 for first in (0, 4)]
    sheet = torch.cat([torch.cat(list(row[:, 0]), 1) for row in rows])
    Image.fromarray((sheet.clamp(0, 1) * 255).round().byte().cpu().numpy()).save(options.sheet)


if __name__ == "__main__":
    main()
