"""The denoiser, as the training loop sees it."""

import itertools
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from common import clips
from common.clips import VECTORS, Crops, Label, Ring
from common.frames import NO_PAST, Batch, Result
from common.recipe import Design, Stage
from common.step import compiled
from common.workers import Workers, feeding
from torch import Tensor

from . import goal
from .damage import KINDS
from .makers import PLANES, Maker
from .material import Material
from .scenes import FRAMES

# Each ends with a usable model; the first within minutes.
STAGES = (
    Stage("short", steps=30500, batch=16, side=256, pace=0.7, hold=0.2),
    Stage("middle", steps=47500, batch=16, side=256, pace=0.55, hold=0.1),
    Stage("broad", steps=41750, batch=32, side=256, pace=0.6, hold=0.1),
    Stage("fine", steps=47500, batch=32, side=256, pace=0.45, hold=0.1),
    Stage("long", steps=61750, batch=32, side=256, pace=0.22, hold=0.15, freezing=0.72),
)
REPORTED = (
    "camera_video",
    "camera_photographs",
    "camera_hdr",
    "rgb_noise",
    "clean",
    "clean_but_worn",
    "clean_pictures",
    "clean_textures",
    "dark_pictures",
)
RING_SHARE = 0.6  # of the GPU's free memory
HELD_OUT_SEED = 0  # which --seed cannot be

Clips = list[tuple[Tensor, Label]]


def played(case: Clips, device: torch.device) -> Iterator[Batch]:
    """Side by side, frame by frame, at a strength of 1."""
    labels = [label for _, label in case]
    coding, notes, is_stills = (
        torch.tensor(np.array(field), device=device) for field in zip(*labels, strict=True)
    )
    for frame in range(FRAMES):
        pixels = torch.stack([clip[frame] for clip, _ in case]).float()
        pixels[..., VECTORS][is_stills | (frame == 0)] = NO_PAST
        dice = pixels.new_zeros(len(case), clips.DICE)
        yield goal.to_batch(Crops(pixels, coding, notes, dice), has_strengths=False)


class Denoiser:
    name = "denoise"
    design = Design(levels=4, controls=("structure",), signal="unclamped")
    stages: tuple[Stage, ...] = STAGES

    def __init__(self, training: Material, held_out: Material, build: Path) -> None:
        self.maker = Maker(training, build)
        self.case_makers = {"pairs": Maker(Material([], [], held_out.pairs), build)} if held_out.pairs else {}
        for kind in KINDS:
            if kind.make.__name__ in REPORTED and (held_out.pictures or held_out.videos):
                self.case_makers[kind.make.__name__] = Maker(held_out, build, kind)
        self.cases: dict[str, Clips] = {}

    def make_cases(self, workers: Workers, count: int, device: torch.device) -> None:
        orders = [(make, [HELD_OUT_SEED, i]) for make in self.case_makers.values() for i in range(count)]
        made = [(clip.to(device, copy=True), label) for clip, label in workers.clips(iter(orders))]
        self.cases = {name: made[i * count : (i + 1) * count] for i, name in enumerate(self.case_makers)}

    def batches(self, stage: Stage, seed: list[int], device: torch.device) -> Generator[Batch, None, None]:
        shape = (FRAMES, stage.side, stage.side, PLANES)
        with closing(Workers(shape, max(len(os.sched_getaffinity(0)) - 1, 1))) as workers:
            self.make_cases(workers, stage.batch, device)
            torch.cuda.empty_cache()  # or an earlier stage's ring would count as taken
            room = RING_SHARE * torch.cuda.mem_get_info()[0] if device.type == "cuda" else 0
            ring = Ring(shape, int(room / 2 / np.prod(shape)), device)
            orders = ((self.maker, [*seed, number]) for number in itertools.count())
            to_batch = compiled(goal.to_batch, device)
            with feeding(ring, workers.clips(orders)) as check:
                for crops in clips.crops(ring, stage.batch, np.random.default_rng(seed), is_turned=True):
                    check()
                    yield to_batch(crops, has_strengths=True)

    def held_out(self, stage: Stage, device: torch.device) -> Iterator[tuple[str, Iterator[Batch]]]:
        return ((name, played(case, device)) for name, case in self.cases.items())

    def loss(self, result: Result, batch: Batch) -> tuple[Tensor, Tensor]:
        return goal.loss(result, batch), result.history[..., :0]
