"""Trains a model that gives plainly lit 3D pictures the light of a path tracer."""

import argparse
import os
from pathlib import Path

from common import loop

from relight.recipe import Relight


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be from 0 to 1")
    return float(text)


def weight(text: str) -> float:
    if not 0 <= float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be 0 or more")
    return float(text)


def command_line() -> argparse.ArgumentParser:
    parser = loop.command_line(__doc__)
    parser.prog = "train/relight/run"
    add, count = parser.add_argument, loop.positive(int)
    add("--assets", type=Path, metavar="PACK", help="from relight.pack (default: none)")
    add("--memory", type=loop.positive(float), help="GiB of clips on the GPU (default: up to 60%%)")
    workers = min(max(len(os.sched_getaffinity(0)) - 2, 1), 12)
    for name, kind, default, meaning in (
        ("variety", count, 256, "textures and meshes that each rule makes"),
        ("compressed", share, None, "share of the clips that go through H.264 or JPEG"),
        ("workers", count, workers, "processes that prepare clips"),
        ("stills-share", share, None, "of the crops; the others are of pans and moving scenes"),
        ("level-share", share, None, "of the scenes: levels of old games, whose shade is deepened"),
        ("rounds", count, None, "of 8 paths for each pixel of a target"),
        ("reuse", loop.positive(float), None, "crops that are taken for each picture that is made"),
        ("boldness", weight, None, "weight of the cost for faint shading in levels"),
        ("emphasis", weight, None, "weight of a level, where any other scene has 1"),
        ("steadiness", weight, None, "weight of the cost for flicker"),
        ("keeping", weight, None, "weight of the cost for changing skies, overlays and photographs"),
        ("severity", weight, None, "weight of the square of that change, against rare deep errors"),
        ("hints", weight, None, "weight of the heads that guess the geometry"),
        ("edges", weight, None, "weight of the cost for jagged edges"),
    ):
        add(f"--{name}", type=kind, default=default, help=f"{meaning} (default: {default or 'by stage'})")
    return parser


if __name__ == "__main__":
    loop.main(command_line(), Relight)
