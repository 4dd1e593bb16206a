"""Trains the denoiser, and writes it as a model directory. docs/training.md is the manual."""

import argparse
from pathlib import Path

from common import loop

from .fetch import fetch
from .material import gather
from .recipe import STAGES, Denoiser
from .scenes import FRAMES


def make_recipe(options: argparse.Namespace) -> Denoiser:
    if not options.clean and not options.pairs:
        data = options.build / "data"
        if not data.exists():
            fetch(data, options.build / "downloads")
        options.clean = [data / "training"]
        options.held_out = options.held_out or [data / "validation/pictures", data / "validation/clips"]
    side = options.side or STAGES[0].side
    training = gather(options.clean, options.pairs, FRAMES, side)
    held_out = gather(options.held_out, options.held_out_pairs, FRAMES, side)
    if not any(held_out):
        training, held_out = training.split()
    for use, (pictures, videos, pairs) in (("training on", training), ("holding out", held_out)):
        print(f"{use} {len(pictures)} pictures, {len(videos)} videos and {len(pairs)} pairs", flush=True)
    return Denoiser(training, held_out, options.build)


def main() -> None:
    parser = loop.command_line(__doc__)
    parser.prog = "train/run"
    add, both = parser.add_argument, ("BEFORE", "AFTER")
    add(
        "clean",
        type=Path,
        nargs="*",
        help="clean pictures and videos, or folders of them, to be damaged (default: free data, fetched)",
    )
    for name, text in (
        ("--pairs", "two files, or two folders with the same names"),
        ("--held-out-pairs", "the same, only to be scored"),
    ):
        add(name, type=Path, nargs=2, action="append", default=[], metavar=both, help=text)
    add(
        "--held-out",
        type=Path,
        action="append",
        default=[],
        metavar="CLEAN",
        help="only to be scored (default: every tenth file)",
    )
    loop.main(parser, make_recipe)


if __name__ == "__main__":
    main()
