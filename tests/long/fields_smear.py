"""Usage: fields_smear.py CLIP GRAPH SIGMA

Makes interlaced frames of a clip with GRAPH, adds noise, and denoises them with the fields together and apart.
Prints for each way the PSNR of the luma, and the smear: the share of the other field that has got into a line.
"""

import subprocess
import sys

import numpy as np

SIDE, FRAMES = 320, 8


def run(command, data=None):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def luma(frames):
    return frames.reshape(FRAMES, -1)[:, : SIDE * SIDE].reshape(FRAMES, SIDE, SIDE).astype(float)


def main(clip, graph, sigma):
    frames = ["-vf", graph, "-frames:v", str(FRAMES), "-pix_fmt", "yuv420p", "-f", "rawvideo", "-"]
    clean = np.frombuffer(run(["ffmpeg", "-nostdin", "-v", "error", "-i", clip, *frames]), np.uint8)
    noise = np.random.default_rng(1).normal(0, float(sigma), clean.shape)
    noisy = np.clip(np.rint(clean + noise), 0, 255).astype(np.uint8)
    truth = luma(clean)
    towards_other_field = (truth[:, :-2] + truth[:, 2:]) / 2 - truth[:, 1:-1]
    for fields in ("together", "apart"):
        options = ["-q", "-m", "builtin", "--exact", "--fields", fields, "--raw", f"{SIDE}x{SIDE}:yuv420p"]
        result = run(["nrfilter", "--route", "cpu", *options, "-", "-"], noisy.tobytes())
        error = luma(np.frombuffer(result, np.uint8)) - truth
        smear = (error[:, 1:-1] * towards_other_field).sum() / (towards_other_field**2).sum()
        print(f"{10 * np.log10(255**2 / (error**2).mean()):.2f} {smear:.3f}", end=" ")
    print()


if __name__ == "__main__":
    main(*sys.argv[1:])
