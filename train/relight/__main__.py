"""Trains a model that gives plainly lit 3D pictures the light of a path tracer."""

import argparse
import os
from pathlib import Path

from common import loop

from relight import loss
from relight.recipe import Relight


def command_line() -> argparse.ArgumentParser:
    parser = loop.command_line(__doc__)
    parser.prog = "train/relight/run"
    parser.add_argument("--assets", type=Path, metavar="PACK", help="from relight.pack (default: none)")
    count, weights = loop.positive(int), loss.Weights()
    for name, kind, default, meaning in (
        ("variety", count, 64, "textures and meshes that each rule makes"),
        ("rounds", count, 3, "of 8 paths for each pixel of a target"),
        ("reuse", count, 16, "crops that are taken for each new clip, if the workers keep up"),
        ("compressed", float, 0.45, "share of the clips that go through H.264 or JPEG"),
        ("workers", count, max(len(os.sched_getaffinity(0)) - 2, 1), "processes that prepare clips"),
        ("memory", loop.positive(float), 24, "GiB of clips to keep on the GPU"),
        ("boldness", float, weights.boldness, "weight of the cost for faint shading"),
        ("steadiness", float, weights.steadiness, "weight of the cost for flicker"),
        (
            "keeping",
            float,
            weights.keeping,
            "weight of the cost for changing skies, overlays and photographs",
        ),
        ("hints", float, weights.hints, "weight of the heads that guess the geometry"),
    ):
        parser.add_argument(f"--{name}", type=kind, default=default, help=f"{meaning} (default: {default})")
    return parser


if __name__ == "__main__":
    loop.main(command_line(), Relight)
