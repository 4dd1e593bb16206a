"""What the training loop needs of the relighting model."""

import argparse
import shutil
import threading
from collections.abc import Generator, Iterator
from contextlib import closing

import numpy as np
import torch
from common import clips
from common.clips import Crops, Label, Ring
from common.frames import NO_PAST, Batch, Result
from common.recipe import Design, Stage
from common.workers import Workers, feeding
from torch import Tensor

from relight import footage, loss, overlays
from relight.controls import batch_of
from relight.footage import Plan
from relight.library import TRAINING, Stock, library_of
from relight.studio import Studio

# Geometry is learnt soonest from many separate scenes, which cost the least to render.
STILLS = Stage("stills", steps=130_000, batch=16, side=256, pace=1.5, hold=0.4)
MOTION = Stage("motion", steps=70_000, batch=8, side=384, pace=0.6, hold=0.1)
HEAD_START = 400  # clips that may be rendered while the first step compiles
HELD_OUT = {"scenes": overlays.nothing, "menus": overlays.menu, "photographs": overlays.photograph}


class Relight:
    name = "relight"
    design = Design(loss.LEVELS, ("tone", "structure"), extras=loss.HEADS, memory=loss.MEMORY)
    stages: tuple[Stage, ...] = (STILLS, MOTION)

    def __init__(self, options: argparse.Namespace) -> None:
        if options.compressed > 0 and not shutil.which("ffmpeg"):
            raise RuntimeError("compressing clips needs ffmpeg")
        if not (flow := options.build / "obj/tests/tools/motion-flow").exists():
            raise RuntimeError(f"{flow} is not built; train/relight/run builds it")
        self.options = options
        self.stock = Stock(options.build, options.assets, TRAINING, options.variety)
        self.library = library_of(self.stock)  # before the workers fork, so that they share it
        self.weights = loss.Weights(*(getattr(options, name) for name in loss.Weights._fields))

    def plan(self, stage: Stage) -> Plan:
        options = self.options
        return Plan(self.stock, stage.side, stage.name == STILLS.name, options.rounds, options.compressed)

    def batches(self, stage: Stage, seed: list[int], device: torch.device) -> Generator[Batch, None, None]:
        plan, studio = self.plan(stage), Studio(self.library, self.stock.build, device)
        shape = (plan.frames, stage.side, stage.side, footage.PLANES)
        ring = Ring(shape, int(self.options.memory * 2**30 / (2 * np.prod(shape))), device)
        # Rendering and training share the GPU, so each clip must be earned by the crops that were used.
        earned, used = threading.Semaphore(HEAD_START if device.type == "cuda" else 0), 0

        def rationed(workers: Workers) -> Iterator[tuple[Tensor, Label]]:
            for clip in footage.make_clips(studio, plan, seed, workers):
                yield clip
                earned.acquire()

        with (
            closing(Workers(footage.delivered_shape(plan), self.options.workers)) as workers,
            feeding(ring, rationed(workers)) as check,
        ):
            try:
                for crops in clips.crops(ring, stage.batch, np.random.default_rng(seed), is_turned=False):
                    check()
                    yield batch_of(crops)
                    for _ in range(stage.batch):
                        used += 1
                        if used % self.options.reuse == 0:
                            earned.release()
            finally:
                earned.release(HEAD_START)  # so that the feeder runs on until it is told to stop
                print(f"{used} crops came from {ring.count} clips", flush=True)

    def held_out(self, stage: Stage, device: torch.device) -> Iterator[tuple[str, Iterator[Batch]]]:
        """New scenes of the assets of training. The unseen ones are left for the figures that are reported."""
        studio = Studio(self.library, self.stock.build, device)
        for name, overlay in HELD_OUT.items():
            plan = self.plan(stage)._replace(overlay=overlay)
            made = [footage.make_clip(studio, plan, [0, number]) for number in range(stage.batch)]
            pixels = torch.stack([clip for clip, _ in made], 1).float()
            pixels[: None if plan.is_stills else 1, ..., footage.VECTORS] = NO_PAST
            coding = torch.from_numpy(np.stack([label.coding for _, label in made])).to(device)
            dice = torch.ones(stage.batch, clips.DICE, device=device)
            yield name, iter([batch_of(Crops(frame, coding, dice[:, :0], dice)) for frame in pixels])

    def loss(self, result: Result, batch: Batch) -> tuple[Tensor, Tensor]:
        return loss.loss(result, batch, self.weights)
