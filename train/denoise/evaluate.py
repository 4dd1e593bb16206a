"""Scores a denoiser through nrfilter, in RGB PSNR. Exits with 1 if a goal is missed."""

import argparse
import os
import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from common.video import Floats

from . import cases
from .cases import Trial, Video

REAL_GOAL, CLEAN_GOAL, DARK_GOAL = 38.3, 42, 5  # in dB, dB and percent
EARLIER = "builtin@2"
Verdict = tuple[str, bool]  # lines of the table, and whether their goal is met


class Case(NamedTuple):
    damage: Callable[[Floats], Trial]
    lead: float | None  # the goal, in dB over the rival
    rival: str = EARLIER


CASES = {
    "camera": Case(cases.camera, 1.2),
    "still": Case(cases.still_camera, 0, "hqdn3d"),
    "pq": Case(cases.noisy_pq, 4),
    "render": Case(cases.noisy_render, 4),
    "sigma10": Case(cases.gaussian(10), None),
    "sigma25": Case(cases.gaussian(25), 0.2),
    "sigma50": Case(cases.gaussian(50), 0.2),
    "crf35": Case(cases.compressed, None),
}
ROWS = (*CASES, "real", "clean", "dark")


def row(label: str, scores: list[float]) -> str:
    return f"  {label:24} {fmean(scores):6.2f}  |" + "".join(f"{score:7.2f}" for score in scores)


def verdict(name: str, goal: str, is_met: bool, lines: list[str]) -> Verdict:
    return "\n".join([f"{name}: {goal}: {'met' if is_met else 'MISSED'}", *lines]), is_met


class Evaluation:
    def __init__(self, options: argparse.Namespace, workers: ThreadPoolExecutor) -> None:
        self.folder, self.command, self.model = options.folder, options.command, options.model
        self.each = workers.map
        self.clips = self.read("clips", lambda path: cases.read_clip(path, options.frames))
        self.pictures = self.read("pictures", cases.read_still)

    def read(self, name: str, reader: Callable[[Path], Video]) -> dict[str, Video]:
        paths = sorted((self.folder / name).iterdir())
        return dict(zip((path.stem for path in paths), self.each(reader, paths), strict=True))

    def scores(self, trials: list[Trial], model: str) -> list[float]:
        command = [*self.command, "--model", model]
        return list(self.each(lambda trial: trial.psnr(trial.source.through(command)), trials))

    def tuned_hqdn3d(self, trials: list[Trial]) -> tuple[str, list[float]]:
        """Climbs along each of its four strengths in turn, on the very clips that it is scored on."""

        @cache
        def scores(graph: str) -> list[float]:
            return list(self.each(lambda trial: trial.psnr(trial.source.converted("rgb24", graph)), trials))

        def graph(strengths: Floats) -> str:
            return "hqdn3d=" + ":".join(f"{strength:.3g}" for strength in strengths)

        best = np.array([4, 6, 16, 16], np.float32)
        for factor in (2, 0.5, 1.3, 1 / 1.3):
            for step in factor ** np.eye(4, dtype=np.float32):
                while fmean(scores(graph(best * step))) > fmean(scores(graph(best))) + 0.002:
                    best = best * step
        return graph(best), scores(graph(best))

    def damaged(self, name: str) -> Verdict:
        case = CASES[name]
        trials = list(self.each(lambda clip: case.damage(clip.rgb()), self.clips.values()))
        is_filter = case.rival == "hqdn3d"
        rival, theirs = (
            self.tuned_hqdn3d(trials) if is_filter else (case.rival, self.scores(trials, case.rival))
        )
        before, ours = [trial.psnr(trial.source) for trial in trials], self.scores(trials, self.model)
        lines, lead = (
            [row("input", before), row(rival, theirs), row("model", ours)],
            fmean(ours) - fmean(theirs),
        )
        if case.lead is None:
            return "\n".join([f"{name}: a lead of {lead:.2f} dB", *lines]), True
        return verdict(name, f"a lead of {lead:.2f} dB, for {case.lead}", lead >= case.lead, lines)

    def real(self) -> Verdict:
        """Photographs named *_real, of one size, with their truth in *_mean. They go through as one clip."""
        files = self.read("real", cases.read_photograph)
        names = [name.removesuffix("real") for name in files if name.endswith("real")]
        noisy = files[names[0] + "real"]._replace(data=b"".join(files[name + "real"].data for name in names))
        truths = list(self.each(lambda name: files[name + "mean"].rgb(), names))

        def score(video: Video) -> float:
            size = len(video.data) // len(names)
            frames = (video._replace(data=video.data[i : i + size]) for i in range(0, len(video.data), size))
            return fmean(self.each(lambda frame, truth: Trial(frame, truth).psnr(frame), frames, truths))

        command = [*self.command, "--history", "off", "--model"]
        theirs, ours = (score(noisy.through([*command, model])) for model in (EARLIER, self.model))
        lines = [row("input", [score(noisy)]), row(EARLIER, [theirs]), row("model", [ours])]
        return verdict("real", f"{ours:.2f} dB, for {REAL_GOAL}", ours >= REAL_GOAL, lines)

    def clean(self) -> Verdict:
        videos = self.clips | self.pictures
        scores = self.scores([Trial(video, video.rgb()) for video in videos.values()], self.model)
        lines = [f"  {name:24} {score:6.2f}" for score, name in sorted(zip(scores, videos, strict=True))]
        goal = f"the worst of {len(scores)} is {min(scores):.2f} dB, for {CLEAN_GOAL}"
        return verdict("clean", goal, min(scores) >= CLEAN_GOAL, lines)

    def dark(self) -> Verdict:
        def shift(picture: Video) -> float:
            dark = cases.darkened(picture.rgb()[:, :512, :512])
            return float(
                100
                * (dark.through([*self.command, "--model", self.model]).rgb().mean() / dark.rgb().mean() - 1)
            )

        shifts = list(self.each(shift, self.pictures.values()))
        worst = max(map(abs, shifts))
        goal = f"the mean moves by up to {worst:.1f}%, for {DARK_GOAL}%"
        return verdict("dark", goal, worst <= DARK_GOAL, [row("percent", shifts)])

    def verdicts(self, names: list[str]) -> Iterator[Verdict]:
        others = {"real": self.real, "clean": self.clean, "dark": self.dark}
        with ThreadPoolExecutor(3) as rows:  # keeps the workers busy while a row waits for its last clip
            yield from rows.map(lambda name: self.damaged(name) if name in CASES else others[name](), names)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="with clips/, pictures/ and perhaps real/, as denoise.fetch makes test/")
    add("--model", default="builtin", help="the model to score")
    add("--command", type=shlex.split, default="nrfilter", help="nrfilter, and any options")
    add("--frames", type=int, default=16, help="of each clip")
    add("--row", choices=ROWS, action="append", help="only this one; repeatable")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs at a time")
    options, all_met = parser.parse_args(), True
    rows = options.row or [name for name in ROWS if name != "real" or (options.folder / name).exists()]
    try:
        with ThreadPoolExecutor(options.jobs) as workers:
            evaluation = Evaluation(options, workers)
            print("clips:", *evaluation.clips)
            for text, is_met in evaluation.verdicts(rows):
                print(text, flush=True)
                all_met &= is_met
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    parser.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
