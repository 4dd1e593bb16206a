"""Holds the imitation that training uses to the real thing: nrfilter on the cpu route, over two frames."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch

from . import frames, records
from .network import Network, Weights
from .video import BT601, Codes, Format, estimate_motion, ffmpeg, from_planar, raw_output, run, to_planar

SIDE = 320  # a field without padding
FORM, SIGNAL = Format(BT601), "unclamped"
# The two round some values to different E4M3 codes, which makes them part by about a tenth of the change.
LEAST_AGREEMENT_DB = 17


def imitate(clip: Codes, weights: Weights, build: Path) -> Codes:
    first = np.full((1, SIDE, SIDE, 2), frames.NO_PAST, np.int16)
    vectors = np.concatenate([first, estimate_motion(clip, FORM, build)])
    network, history, results = Network(), torch.zeros(1, SIDE, SIDE, 3), []
    for picture, motion in zip(clip, vectors, strict=True):
        source, coding, moves = (
            torch.tensor(field)[None].float() for field in (picture, FORM.coding, motion)
        )
        batch = frames.Batch(source, coding, moves, torch.ones(1, SIDE, SIDE, 4), source, torch.zeros(1))
        view = frames.look(batch, history, SIGNAL)
        history, codes, _ = frames.compose(network(view.features, weights).head, view, batch)
        results.append(codes[0].round().clamp(0, 255).byte().numpy())
    return np.stack(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="where nrfilter was built")
    parser.add_argument("live", type=Path, help="the live part of a model")
    options = parser.parse_args()
    weights = records.unpack(options.live.read_bytes())
    scene = f"testsrc2=s={SIDE}x{SIDE},eq=contrast=0.9:saturation=0.4,scroll=h=0.01,noise=alls=16:allf=t"
    clip = from_planar(
        ffmpeg(["-f", "lavfi", "-i", scene, "-frames:v", "2", *raw_output("yuv420p")]), SIDE, SIDE
    )
    with tempfile.TemporaryDirectory() as model:
        records.export(weights, SIGNAL, Path(model))
        if Path(model, "model/live.bin").read_bytes() != options.live.read_bytes():
            parser.exit(1, "the weights changed when they were read and exported again\n")
        raw = ["--raw", f"{SIDE}x{SIDE}:yuv420p", "--in-matrix", "smpte170m", "-", "-"]
        data = run(
            [str(options.build.absolute() / "nrfilter"), "--route", "cpu", "--model", model, *raw],
            to_planar(clip),
        )
    exact = from_planar(data, SIDE, SIDE).astype(np.float32)
    with torch.no_grad():
        difference = np.square(exact - imitate(clip, weights, options.build)).mean((1, 2, 3))
    agreement = 10 * np.log10(np.square(exact - clip).mean((1, 2, 3)) / difference)
    print("the difference lies below the change by", *(f"{db:.1f} dB" for db in agreement))
    parser.exit(0 if agreement.min() >= LEAST_AGREEMENT_DB else 1)


if __name__ == "__main__":
    main()
