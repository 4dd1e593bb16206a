"""Usage: motion_against_dis.py STEP CLIP...

Warps the previous frame by our vectors, and by OpenCV's DIS flow, for every STEPth pair of frames.
Prints a Markdown table, and fails if a clip misses a bar.
"""

import itertools
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Luma: TypeAlias = NDArray[np.uint8]
Flow: TypeAlias = NDArray[np.float32]

STEPS_PER_PIXEL = 16
NO_PAST = -32768
LEAST_SQUARED_ERROR = 0.01  # keeps the PSNR of equal frames finite


def frames(clip: str) -> Iterator[Luma]:
    capture = cv2.VideoCapture(clip)
    while (frame := capture.read()[1]) is not None:
        yield np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), np.uint8)


def our_flow(previous: Luma, current: Luma) -> tuple[Flow, float]:
    """The flow before rejection, and the share of pixels that keep their past."""
    height, width = current.shape
    padded = np.pad(np.stack([previous, current]), ((0, 0), (0, 0), (0, -width % 4)))
    command = ["motion-flow", str(width), str(height), "both"]
    output = subprocess.check_output(command, input=padded.tobytes())
    kept, every = np.frombuffer(output, np.int16).reshape(2, height, width, 2)
    return (every / STEPS_PER_PIXEL).astype(np.float32), float(np.mean(kept[..., 0] != NO_PAST))


def warped_psnr(previous: Luma, current: Luma, flow: Flow) -> float:
    y, x = np.indices(current.shape, np.float32)
    warped = cv2.remap(
        previous.astype(np.float32),
        x + flow[..., 0],
        y + flow[..., 1],
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    error = max(float(np.mean((warped - current) ** 2)), LEAST_SQUARED_ERROR)
    return float(10 * np.log10(255**2 / error))


def measure(previous: Luma, current: Luma) -> list[float]:
    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    ours, kept = our_flow(previous, current)
    flows = [np.zeros_like(ours), dis.calc(current, previous, None), ours]
    return [*(warped_psnr(previous, current, flow) for flow in flows), 100 * kept]


def judge(clip: str, step: int) -> bool:
    pairs = itertools.islice(itertools.pairwise(frames(clip)), 0, None, step)
    results = np.array([measure(*pair) for pair in pairs])
    unwarped, dis, ours, kept = results.mean(axis=0)
    least_gain = np.min(results[:, 2] - results[:, 0])
    print(
        f"| {Path(clip).name} | {len(results)} | {unwarped:.2f} | {dis:.2f} "
        f"| {ours:.2f} | {least_gain:+.2f} | {kept:.1f}% |",
        flush=True,
    )
    return bool(ours >= dis - 1 and least_gain >= 0 and kept >= 85)


if __name__ == "__main__":
    print("| clip | pairs | unwarped | DIS | ours | least gain | with a past |")
    print("|---|---|---|---|---|---|---|")
    verdicts = [judge(clip, int(sys.argv[1])) for clip in sys.argv[2:]]
    sys.exit(0 if all(verdicts) else 1)
