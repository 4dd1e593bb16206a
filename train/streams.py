"""Batches of crops. Worker processes keep making clips, and each crop follows one of them frame by frame."""

import mmap
import multiprocessing
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from damage import KINDS
from frames import NO_PAST
from numpy.typing import NDArray
from scenes import FRAMES, HEIGHT, WIDTH, clean_clip
from video import Format, estimate_motion

CROP = 256  # in a smaller one, most of the coarsest windows are part padding
MARGIN = 4  # clips that may be ordered between choosing a crop and copying it
PICTURES = (FRAMES, HEIGHT, WIDTH)
CLIP = np.dtype(
    [("source", "u1", (*PICTURES, 3)), ("truth", "u1", (*PICTURES, 3)), ("vectors", "i2", (*PICTURES, 2))]
)
Sample = tuple[NDArray[Any], ...]  # one picture of a frames.Batch


class Clip(NamedTuple):
    number: int
    kind: int
    form: Format


class Maker:
    """A worker's state. It inherits the shared memory by fork."""

    store: NDArray[np.void]
    files: list[Path]
    build: Path

    @classmethod
    def start(cls, store: NDArray[np.void], files: list[Path], build: Path) -> None:
        cls.store, cls.files, cls.build = store, files, build
        cv2.setNumThreads(0)
        os.nice(5)

    @classmethod
    def make(cls, seed: int, number: int) -> Clip:
        random = np.random.default_rng([seed, number])
        kind = int(random.choice(len(KINDS), p=[kind.share for kind in KINDS]))
        source, truth, form = KINDS[kind].make(random, clean_clip(random, cls.files))
        slot = number % len(cls.store)
        cls.store["source"][slot], cls.store["truth"][slot] = source, truth
        # Sometimes as --history static: a past that is wrong wherever anything moves.
        cls.store["vectors"][slot, 1:] = (
            0 if random.random() < 0.04 else estimate_motion(source, form, cls.build)
        )
        return Clip(number, kind, form)


class Clips:
    """The newest clips, in a ring. Make it before CUDA starts, which does not survive a fork.

    A batch needs more clips than are made in a step, so the ring is large to keep batches varied.
    """

    def __init__(self, files: list[Path], build: Path, seed: int, workers: int, memory: float) -> None:
        slots = max(int(memory / CLIP.itemsize), 16 * workers)
        being_made = min(slots // 4, 64 * workers)
        self.store = np.frombuffer(mmap.mmap(-1, slots * CLIP.itemsize), CLIP)
        self.workers = ProcessPoolExecutor(
            workers, multiprocessing.get_context("fork"), Maker.start, (self.store, files, build)
        )
        self.seed, self.ordered = seed, 0
        self.ready: deque[Clip] = deque(maxlen=slots - being_made - MARGIN - 1)
        self.pending = deque(self.order() for _ in range(being_made))

    def order(self) -> Future[Clip]:
        self.ordered += 1
        return self.workers.submit(Maker.make, self.seed, self.ordered)

    def pick(self, random: np.random.Generator) -> Clip:
        while not self.ready or self.pending[0].done():
            self.ready.append(self.pending.popleft().result())
            self.pending.append(self.order())
        return self.ready[random.integers(len(self.ready))]

    def frames(self, clip: Clip) -> NDArray[np.void] | None:
        """None once a newer clip has been given its place."""
        slots = len(self.store)
        return self.store[clip.number % slots, ...] if self.ordered < clip.number + slots - MARGIN else None

    def close(self) -> None:
        self.workers.shutdown(cancel_futures=True)


def follow(clips: Clips, random: np.random.Generator) -> Iterator[tuple[int, Sample]]:
    """One endless stream of crops, each with its kind. Its history is the trainer's to keep."""
    while True:
        clip = clips.pick(random)
        # A codec's blocks lie on the network's windows, unless the video was cropped since.
        grain = 16 if random.random() < 0.9 else 2
        y, x = (grain * random.integers((side - CROP) // grain + 1) for side in (HEIGHT, WIDTH))
        first = 0 if random.random() < 0.6 else int(random.integers(FRAMES - 2))
        last = FRAMES if random.random() < 0.6 else min(first + int(random.integers(2, 10)), FRAMES)
        has_history, cut_is_missed = random.random() < 0.96, random.random() < 0.1
        constants = (*clip.form.constants, np.array(KINDS[clip.kind].importance, np.float32))
        for frame in range(first, last):
            if (stored := clips.frames(clip)) is None:
                break
            source, truth, vectors = (
                stored[name][frame, y : y + CROP, x : x + CROP] for name in ("source", "truth", "vectors")
            )
            if frame == first or not has_history:
                vectors = np.full_like(vectors, 0 if frame == first and cut_is_missed else NO_PAST)
            yield clip.kind, (source, truth, vectors, *constants)
