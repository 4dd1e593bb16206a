"""Holds the tracer on a GPU to the same on the CPU, and times it."""

import argparse
import time
from pathlib import Path

import torch

from relight import overlays
from relight.library import TRAINING, Library, Stock
from relight.shots import Brief, make_shot
from relight.studio import Studio

# Rounding sends a few rays to the other side of an edge, so single pixels may differ by much.
MOST_DIFFERING_SHARE = 0.01


def differing_share(library: Library, on_cpu: Studio, on_gpu: Studio) -> float:
    """Of the samples of the target, by more than a code."""
    shots = [make_shot(f"agreement {n}", library, Brief(32, 2, overlay=overlays.nothing)) for n in range(12)]
    wanted, got = (studio.render(shots, rounds=1).target().cpu() for studio in (on_cpu, on_gpu))
    return 1 - float(((wanted - got).abs() <= 1 / 255).float().mean())


def pairs_a_second(library: Library, studio: Studio) -> float:
    shots = [make_shot(f"speed {n}", library, Brief(512)) for n in range(64)]
    studio.render(shots[:8], rounds=1)
    torch.cuda.synchronize()
    start = time.monotonic()
    for first in range(0, len(shots), 8):
        studio.render(shots[first : first + 8], rounds=1)
    torch.cuda.synchronize()
    return len(shots) / (time.monotonic() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="keeps the compiled tracer")
    parser.add_argument("--assets", type=Path, metavar="PACK", help="from relight.pack")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.exit(3, f"{parser.prog}: PyTorch finds no GPU\n")
    library = Library(Stock(options.build, options.assets, TRAINING, variety=2))
    on_cpu, on_gpu = (Studio(library, options.build, torch.device(name)) for name in ("cpu", "cuda"))
    share = differing_share(library, on_cpu, on_gpu)
    print(f"{100 * share:.2f}% of the samples differ from the CPU's by more than a code", flush=True)
    speed = pairs_a_second(library, on_gpu)
    print(f"{speed:.0f} pairs a second at 512x512 and 8 paths a pixel, on {torch.cuda.get_device_name()}")
    parser.exit(0 if share <= MOST_DIFFERING_SHARE else 1)


if __name__ == "__main__":
    main()
