"""What the training loop needs of the relighting model."""

import argparse
import shutil
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from common import clips
from common.clips import Crops, Label, Ring
from common.frames import NO_PAST, Batch, Result
from common.recipe import Design, Stage
from common.step import compiled
from common.workers import Workers, feeding
from torch import Tensor

from relight import footage, loss, overlays
from relight.controls import batch_of
from relight.footage import Plan
from relight.library import TRAINING, Stock, library_of
from relight.loss import Weights
from relight.ration import Ration
from relight.studio import Studio


class Lesson(NamedTuple):
    """What a stage shows and asks for. An option of the same name overrides any of these numbers."""

    stills_share: float  # of the crops; the others are of pans and moving scenes
    frames: int  # in a clip
    rounds: int  # of 8 paths for each pixel
    reuse: float  # crops for each picture that is made; at 8, pictures are learnt by heart
    compressed: float  # share of the clips
    level_share: float  # of the scenes
    weights: dict[float, Weights]  # each holds from that share of the stage's steps


# Geometry is learnt soonest from many separate scenes, at half the resolution, by plain squared error.
# The first stage's rates hold, so it can be ended at any step. A crop of any stage shows 512 pixels.
GEOMETRY = Stage("geometry", steps=15_624, batch=32, side=256, pace=1.5, hold=1, is_halved=True)
SETTLING = GEOMETRY._replace(name="settling", steps=3_759, pace=1.3, hold=0, freezing=1, floor=0.3)
FINISH = Stage("finish", steps=5_824, batch=16, side=512, pace=0.35, hold=0)
POLISH = FINISH._replace(name="polish", steps=22_325, pace=0.6)
MEND = POLISH._replace(name="mend", steps=28_643, pace=0.55)
TEMPER = POLISH._replace(name="temper", steps=23_367, pace=0.45)
CLEAR = POLISH._replace(name="clear", steps=5_130, pace=0.3)
HALVED = Weights(boldness=0, steadiness=10, keeping=0.3, hints=1, edges=0)
FULL_SIZE = Weights(boldness=0, steadiness=30, keeping=0.5, hints=0.3, edges=3)


def timetable(*rows: tuple[float, float, float, float, float], severity: float = 0) -> dict[float, Weights]:
    """A row has the share of the stage at which it starts, boldness, emphasis, steadiness and keeping."""
    common = FULL_SIZE._replace(severity=severity)
    return {
        share: common._replace(boldness=bold, emphasis=emphasis, steadiness=steadiness, keeping=keeping)
        for share, bold, emphasis, steadiness, keeping in rows
    }


# These were set by validation as the checkpoint trained. The first two rows favour levels at others' cost.
POLISHING = timetable(
    (0, 1.5, 2.5, 36, 0.65),
    (0.17, 1.5, 2, 43.2, 0.78),
    (0.21, 0.8, 1, 55, 0.7),
    (0.37, 0.8, 1, 70, 0.6),
    (0.61, 0.8, 0.8, 95, 0.9),
    (0.78, 0.8, 0.8, 125, 1.3),
)
MENDING = timetable(
    (0, 0.8, 0.8, 125, 1.3),
    (0.14, 0.8, 0.88, 125, 1.3),
    (0.2, 0.8, 1, 150, 1.3),
    (0.5, 0.8, 1, 170, 1.3),
    (0.75, 1, 1.25, 170, 1.6),
)
TEMPERING = timetable(
    (0, 1, 1.25, 170, 1.6),
    (0.11, 1, 1.38, 170, 1.92),
    (0.17, 1, 1.51, 170, 2),
    (0.28, 1, 1.6, 187, 2),
    (0.51, 1, 1.36, 187, 2),
    (0.66, 1, 1.4, 187, 2.8),
    (0.9, 1, 1.4, 187, 3.5),
)
CLEARING = timetable((0, 1, 1.3, 187, 2.5), (0.39, 1, 1.4, 187, 2.5), severity=1)
LESSONS = {
    GEOMETRY.name: Lesson(0.9, 12, 1, 1, 0.1, 0.15, {0: HALVED}),
    SETTLING.name: Lesson(0.9, 12, 1, 1, 0.1, 0.15, {0: HALVED}),
    FINISH.name: Lesson(0.7, 12, 1, 2, 0.25, 0.15, {0: FULL_SIZE}),
    POLISH.name: Lesson(0.6, 12, 1, 2, 0.25, 0.35, POLISHING),
    MEND.name: Lesson(0.6, 12, 1, 2, 0.25, 0.42, MENDING),
    TEMPER.name: Lesson(0.6, 12, 1, 2, 0.25, 0.48, TEMPERING),
    CLEAR.name: Lesson(0.6, 12, 1, 2, 0.25, 0.42, CLEARING),
}
PADDED_SHARE = 0.3
FEEDERS = 4  # threads that render. Each waits for the GPU twice a clip
RING_SHARE = 0.6  # of the GPU's free memory
WORKING_BYTES = 42e9  # that the ring leaves for the step and the feeders
# Each stream stays with its first clip for hundreds of steps. So they begin with a clip for every so many.
STREAMS_PER_FIRST_CLIP = 8
HELD_OUT = {"scenes": overlays.nothing, "menus": overlays.menu}


def lesson_of(stage: Stage, options: argparse.Namespace) -> Lesson:
    lesson = LESSONS[stage.name]
    given = {name: value for name, value in vars(options).items() if value is not None}
    fixed = {name: given[name] for name in Weights._fields if name in given}
    return lesson._replace(
        weights={share: weights._replace(**fixed) for share, weights in lesson.weights.items()},
        **{name: given[name] for name in Lesson._fields if name in given},
    )


def weights_at(lesson: Lesson, share: float) -> Weights:
    return lesson.weights[max(start for start in lesson.weights if start <= share)]


class Relight:
    name = "relight"
    design = Design(
        loss.LEVELS,
        ("tone", "structure"),
        extras=loss.HEADS,
        memory=loss.MEMORY,
        starts_halved=True,
        outer_pace=5,
    )
    stages: tuple[Stage, ...] = (GEOMETRY, SETTLING, FINISH, POLISH, MEND, TEMPER, CLEAR)

    def __init__(self, options: argparse.Namespace) -> None:
        if options.compressed != 0 and not shutil.which("ffmpeg"):
            raise RuntimeError("compressing clips needs ffmpeg")
        if not (flow := options.build / "obj/tests/tools/motion-flow").exists():
            raise RuntimeError(f"{flow} is not built; train/relight/run builds it")
        self.options = options
        self.weights = Weights(0, 0, 0, 0, 0)  # `batches` sets those of its stage
        self.cases: dict[str, Batch] = {}

    def make_ring(self, plan: Plan, device: torch.device) -> Ring:
        torch.cuda.empty_cache()  # or an earlier stage's ring would count as taken
        free = torch.cuda.mem_get_info()[0] if device.type == "cuda" else 0
        room = min(RING_SHARE * free, free - WORKING_BYTES)
        shape = (plan.frames, plan.side, plan.side, footage.PLANES)
        return Ring(shape, int((2**30 * (self.options.memory or 0) or room) / 2 / np.prod(shape)), device)

    def batches(self, stage: Stage, seed: list[int], device: torch.device) -> Generator[Batch, None, None]:
        options, lesson = self.options, lesson_of(stage, self.options)
        # Tensors, so that other values need no new compiling.
        held = weights_at(lesson, stage.done / stage.steps)
        tensors = [torch.tensor(float(weight), device=device) for weight in held]
        self.weights, self.cases = Weights(*tensors), {}
        # Each start has new textures and meshes, so that there are too many to learn by heart.
        stock = Stock(options.build, options.assets, TRAINING, options.variety, str(seed))
        plan = Plan(
            stock,
            stage.side,
            lesson.frames,
            lesson.stills_share,
            lesson.rounds,
            lesson.compressed,
            stage.is_halved,
            padded_share=PADDED_SHARE,
            level_share=lesson.level_share,
        )
        studio = Studio(library_of(stock), stock.build, device)  # before the workers fork: they share it
        ring = self.make_ring(plan, device)
        ration = Ration(len(ring.pixels) * plan.frames if device.type == "cuda" else 0, lesson.reuse)
        to_batch = compiled(batch_of, device)

        def rationed(workers: Workers, number: int) -> Iterator[tuple[Tensor, Label]]:
            for clip, label in footage.make_clips(studio, plan, [*seed, number], workers):
                yield clip, label
                ration.pay(plan.frames)

        with ExitStack() as stack:
            count, shape = min(FEEDERS, options.workers), footage.delivered_shape(plan)
            teams = [
                stack.enter_context(closing(Workers(shape, options.workers // count))) for _ in range(count)
            ]
            check = stack.enter_context(feeding(ring, *map(rationed, teams, range(count))))
            stack.callback(ration.close)  # before the feeders are waited for
            random = np.random.default_rng(seed)
            crops = partial(clips.crops, ring, stage.batch, random, is_turned=False, is_fresh_first=True)
            yield to_batch(next(crops()))  # the example that the step is compiled for
            wanted = stage.batch * clips.STREAM_GROUPS // STREAMS_PER_FIRST_CLIP
            while ring.count < wanted and ration.is_in_head_start():
                check()
                time.sleep(0.05)
            print(f"{ring.count} clips are ready, of {len(ring.pixels)} that are kept", flush=True)
            try:
                for step, batch in enumerate(map(to_batch, crops()), stage.done):
                    check()
                    if (due := weights_at(lesson, step / stage.steps)) != held:
                        held = due
                        for tensor, weight in zip(tensors, due, strict=True):
                            tensor.fill_(weight)
                    yield batch
                    ration.earn(stage.batch)
            finally:
                print(f"{ration.used} crops came from {ration.made} pictures", flush=True)

    def held_out(self, stage: Stage, device: torch.device) -> Iterator[tuple[str, Iterator[Batch]]]:
        """The same few pictures in every run, with textures of their own and no assets."""
        if not self.cases:
            stock = Stock(self.options.build, None, TRAINING, min(self.options.variety, 4), "held out")
            studio, count = Studio(library_of(stock), stock.build, device), stage.batch
            for name, overlay in HELD_OUT.items():
                rounds = 8 if overlay is overlays.nothing and device.type == "cuda" else 1
                clip, label = footage.make_clip(
                    studio, Plan(stock, stage.side, count, 1, rounds, 0, stage.is_halved, overlay), [0]
                )
                pixels, dice = clip.float(), torch.ones(count, clips.DICE, device=device)
                pixels[..., footage.VECTORS] = NO_PAST
                coding = torch.from_numpy(label.coding).to(device).expand(count, -1)
                self.cases[name] = batch_of(Crops(pixels, coding, 0 * dice[:, :2], dice))
        return ((name, iter([batch])) for name, batch in self.cases.items())

    def loss(self, result: Result, batch: Batch) -> tuple[Tensor, Tensor]:
        return loss.loss(result, batch, self.weights)
