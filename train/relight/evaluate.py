"""Scores a relighting model through nrfilter, with default options. It needs no PyTorch.

Each folder in CASES is a set of pictures named NAME.input.png; cases.py makes some. A picture with a
NAME.target.png should come near that. Any other should stay as it is: all of it, or where NAME.kept.png is white.
"""

import argparse
import itertools
import math
import os
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common.video import Codes, run
from PIL import Image

# Of [frame][y][x][RGB], and of whether the frames are separate pictures.
Filter = Callable[[Codes, bool], Codes]
PANS, PAN_FRAMES = 5, 32  # for each set
PANS_AT_ONCE = 3


class Case(NamedTuple):
    source: Codes
    target: Codes | None
    kept: Codes | None


def read_case(path: Path) -> Case:
    source, others = np.array(Image.open(path).convert("RGB")), []
    for part in ("target", "kept"):
        other = path.with_name(f"{path.name.removesuffix('.input.png')}.{part}.png")
        picture = np.array(Image.open(other).convert("RGB")) if other.exists() else None
        if picture is not None and picture.shape != source.shape:
            raise ValueError(f"{other} is not the size of {path.name}")
        others.append(picture)
    return Case(source, *others)


def nrfilter(build: Path, model: str, *options: str) -> Filter:
    def filtered(clip: Codes, is_stills: bool) -> Codes:
        form = ["--raw", f"{clip.shape[2]}x{clip.shape[1]}:rgb24", *["--history", "off"] * is_stills]
        command = [str(build.absolute() / "nrfilter"), "--model", model, *options, *form, "-", "-"]
        return np.frombuffer(run(command, clip.tobytes()), np.uint8).reshape(clip.shape)

    return filtered


def each_alone(pictures: list[Codes], apply: Filter) -> Iterator[Codes]:
    """Those of one size share a process, since starting one takes far longer than a picture does."""
    for _, alike in itertools.groupby(pictures, np.shape):
        yield from apply(np.stack(list(alike)), True)


def squared_error(a: Codes, b: Codes) -> float:
    return float(np.square(a.astype(np.float64) - b).mean())


def decibels(error: float) -> float:
    return 10 * math.log10(255**2 / error) if error else math.inf


def gain_rows(pairs: list[tuple[Codes, Codes]], apply: Filter) -> Iterator[tuple[str, str]]:
    results = each_alone([source for source, _ in pairs], apply)
    scores = [
        (decibels(squared_error(source, target)), decibels(squared_error(result, target)))
        for (source, target), result in zip(pairs, results, strict=True)
    ]
    before, after = (statistics.fmean(score[side] for score in scores) for side in (0, 1))
    better = sum(last > first for first, last in scores)
    yield (
        "gain in PSNR to the target",
        f"{after - before:+.2f} dB ({before:.2f} to {after:.2f}; {better} of {len(scores)} are better)",
    )


def pan_squares(picture: Codes, apply: Filter) -> tuple[float, float]:
    """The mean squares of the effect's change between frames, and of the effect, at one pixel a frame."""
    frames = min(PAN_FRAMES, picture.shape[1] // 2)
    clip = np.stack([picture[:, x : x + picture.shape[1] - frames] for x in range(frames)])
    effect = apply(clip, False).astype(np.float32) - clip
    return float(np.square(effect[1:, :, :-1] - effect[:-1, :, 1:]).mean()), float(np.square(effect).mean())


def pan_rows(pictures: list[Codes], apply: Filter) -> Iterator[tuple[str, str]]:
    with ThreadPoolExecutor(PANS_AT_ONCE) as threads:
        squares = list(threads.map(partial(pan_squares, apply=apply), pictures))
    change, effect = np.sqrt(np.mean(squares, 0))
    yield "change of the effect in a pan", f"{change:.2f} codes RMS (the effect has {effect:.2f})"


def keeping_rows(cases: list[Case], apply: Filter) -> Iterator[tuple[str, str]]:
    errors, sizes = [], []
    results = each_alone([case.source for case in cases], apply)
    for (source, _, kept), result in zip(cases, results, strict=True):
        where = np.ones(source.shape, bool) if kept is None else kept > 127
        if where.any():
            errors.append(squared_error(result[where], source[where]))
            sizes.append(where.sum())
    if errors:
        whole, worst = decibels(float(np.average(errors, weights=sizes))), decibels(max(errors))
        yield "PSNR to the input", f"{whole:.2f} dB (the worst of {len(errors)} has {worst:.2f})"


def rows(cases: list[Case], apply: Filter) -> Iterator[tuple[str, str]]:
    """A picture that is its own target has no finite gain, so it counts among those that must stay."""
    pairs, keepers = [], []
    for case in cases:
        if case.target is not None and (case.source != case.target).any():
            pairs.append((case.source, case.target))
        else:
            keepers.append(case)
    if pairs:
        yield from gain_rows(pairs, apply)
        yield from pan_rows([source for source, _ in pairs[:PANS]], apply)
    yield from keeping_rows(keepers, apply)


def table_of(folder: Path, apply: Filter) -> str:
    cases = [read_case(path) for path in sorted(folder.glob("*.input.png"))]
    return "".join(f"| {folder.name} | {measure} | {result} |\n" for measure, result in rows(cases, apply))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="as for nrfilter --model")
    parser.add_argument("cases", type=Path, metavar="CASES")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where nrfilter was built")
    options = parser.parse_args()
    folders = sorted({path.parent for path in options.cases.glob("*/*.input.png")})
    if not folders:
        parser.exit(1, f"{parser.prog}: {options.cases} has no SET/NAME.input.png\n")
    print("| set | measure | result |\n|---|---|---|")
    try:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            for table in threads.map(
                partial(table_of, apply=nrfilter(options.build, options.model)), folders
            ):
                print(table, end="", flush=True)
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
