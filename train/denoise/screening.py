"""Says whether a camera's picture or clip is clean enough to score `clean` on. It runs no model."""

import argparse
from pathlib import Path

import numpy as np
from common.video import Floats

from . import cases
from .chance import blurred
from .material import PICTURES

BLOCK, PLAINEST = 16, 10  # in pixels and percent
# In codes. The goal of 42 dB allows a change of 2, so to remove more noise than that would fail it.
NOISE_LIMIT = 2.0


def noise_floor(frames: Floats) -> float:
    """The spread of the fine detail in the plainest blocks. Those near black or white hide their noise."""
    height, width = (size // BLOCK * BLOCK for size in frames.shape[1:3])

    def by_block(values: Floats) -> Floats:
        blocks = values[:, :height, :width].reshape(len(frames), height // BLOCK, BLOCK, -1, BLOCK, 3)
        return np.asarray(blocks.mean((2, 4, 5)))

    spreads = np.sqrt(by_block(np.stack([frame - blurred(frame, 2) for frame in frames]) ** 2))
    is_unclipped = np.abs(by_block(frames) - 127.5) < 120
    return float(np.percentile(spreads[is_unclipped], PLAINEST)) if is_unclipped.any() else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    for path in parser.parse_args().files:
        video = cases.read_still(path) if path.suffix.lower() in PICTURES else cases.read_clip(path, 16)
        floor = noise_floor(video.rgb())
        print(f"{floor:5.2f} {'noisy' if floor > NOISE_LIMIT else 'clean'} {path}")


if __name__ == "__main__":
    main()
