"""Clips on the training device, and streams of crops that follow them frame by frame."""

import itertools
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from .frames import NO_PAST
from .video import Floats

# A stream gives a crop to every so many batches, so that successive batches have little in common.
STREAM_GROUPS = 32
# A clip is [frame][y][x][plane] in halves: the source's codes, the truth's, the vectors, then any others.
SOURCE, TRUTH, VECTORS = slice(0, 3), slice(3, 6), slice(6, 8)
MARGIN = 8  # clips that may arrive between choosing a crop and the device's reading it
DICE = 12


class Label(NamedTuple):
    coding: Floats  # video.Format.coding
    notes: Floats  # the recipe's own; of one length for all clips
    is_stills: bool = False  # its frames are separate pictures, and have no past


class Crops(NamedTuple):
    """Each has the picture as its first axis."""

    pixels: Tensor  # a frame of a clip, as floats
    coding: Tensor
    notes: Tensor
    dice: Tensor  # uniform from 0 to 1, and the same all along one clip: for what must not flicker


class Ring:
    """The newest clips. Where a step needs more than can be made in its time, each is used several times."""

    def __init__(self, shape: tuple[int, ...], slots: int, device: torch.device) -> None:
        self.pixels = torch.empty(max(slots, 2 * MARGIN), *shape, dtype=torch.float16, device=device)
        self.labels: dict[int, Label] = {}  # by slot
        self.visits = np.zeros(len(self.pixels))  # by slot: how many streams have taken its clip
        self.count = 0
        self.adding = threading.Lock()

    def add(self, pixels: Tensor, label: Label) -> None:
        with self.adding:
            slot = self.count % len(self.pixels)
            self.pixels[slot].copy_(pixels)
            if pixels.is_cuda:  # that copy is only queued, and crops are read on another stream
                torch.cuda.current_stream().synchronize()
            self.labels[slot], self.visits[slot] = label, 0
            self.count += 1

    def oldest(self) -> int:
        return max(self.count - len(self.pixels) + MARGIN, 0)

    def least_seen(self, random: Generator) -> int:
        """Counts a visit to one of the clips that have had the fewest, and gives its number."""
        numbers = np.arange(self.oldest(), self.count)
        number = int(
            numbers[(self.visits[numbers % len(self.visits)] + random.random(len(numbers))).argmin()]
        )
        self.visits[number % len(self.visits)] += 1
        return number


def excerpt(random: Generator, frames: int, is_stills: bool) -> Iterator[tuple[int, bool, bool]]:
    """For each crop: its frame, whether it has a past, and whether that is moved by the frame's vectors."""
    first = 0 if random.random() < 0.88 else int(random.integers(frames - 1))
    last = frames if random.random() < 0.85 else min(first + int(random.integers(2, 10)), frames)
    has_history = not is_stills and random.random() < 0.97
    repeats = 0.25 if random.random() < 0.04 else 0  # as a change of frame rate leaves them, or --warmup
    is_static = random.random() < 0.02  # as --history static
    yield first, has_history and random.random() < 0.08, False  # a cut that was missed
    frame = first
    while frame + 1 < last:
        is_new = random.random() >= repeats
        frame += is_new
        yield frame, has_history, is_new and not is_static


def follow(ring: Ring, random: Generator, is_fresh_first: bool = False) -> Iterator[tuple[Floats, ...]]:
    """One endless stream: where its next crop is and how it gets its past, then the other fields of Crops."""
    slots, frames = ring.pixels.shape[:2]
    while True:
        number = (
            ring.least_seen(random) if is_fresh_first else int(random.integers(ring.oldest(), ring.count))
        )
        label, dice = ring.labels[number % slots], random.random(DICE, np.float32)
        for frame, has_past, is_moved in excerpt(random, frames, label.is_stills):
            if number < ring.oldest():
                break
            place = np.array([number % slots * frames + frame, has_past, is_moved], np.float32)
            yield place, label.coding, label.notes, dice


def orientations(count: int, side: int, is_turned: bool) -> tuple[Tensor, Tensor]:
    """For each crop of a batch: which pixel goes to each place, and the matrix that turns its vectors."""
    orders, turns = [], []
    for crop in range(count):
        order, turn = torch.arange(side * side).view(side, side), torch.eye(2)
        if is_turned and crop & 1:
            order, turn = order.flip(1), turn * torch.tensor([-1, 1])
        if is_turned and crop & 2:
            order, turn = order.flip(0), turn * torch.tensor([1, -1])
        if is_turned and crop & 4:
            order, turn = order.T, turn.flip(1)
        orders.append(order)
        turns.append(turn)
    return torch.stack(orders), torch.stack(turns)


def gather(clips: Tensor, places: Tensor, orders: Tensor, turns: Tensor) -> Tensor:
    frame, has_past, is_moved = places[:, :, None, None].unbind(1)
    pixels = clips.flatten(0, 3)[frame.long() * orders[0].numel() + orders].float()
    vectors = (pixels[..., VECTORS, None] * turns[:, None, None]).sum(3) * is_moved[..., None]
    vectors = torch.where(has_past[..., None] > 0, vectors, float(NO_PAST))
    return torch.cat([pixels[..., : VECTORS.start], vectors, pixels[..., VECTORS.stop :]], 3)


def crops(
    ring: Ring, batch: int, random: Generator, *, is_turned: bool, is_fresh_first: bool = False
) -> Iterator[Crops]:
    """Endless, once the ring has a clip. `is_turned` shows each clip mirrored and turned in eight ways.

    `is_fresh_first` shows no clip again while another is unseen, for a model that would learn them by heart.
    """
    device = ring.pixels.device
    orders, turns = (table.to(device) for table in orientations(batch, ring.pixels.shape[2], is_turned))
    groups = [[follow(ring, random, is_fresh_first) for _ in range(batch)] for _ in range(STREAM_GROUPS)]
    for stream in itertools.chain(*groups) if is_fresh_first else ():  # or all would want new clips at once
        for _ in range(random.integers(ring.pixels.shape[1])):
            next(stream)
    for streams in itertools.cycle(groups):
        fields = zip(*map(next, streams), strict=True)
        places, *others = (
            torch.from_numpy(np.stack(field)).to(device, non_blocking=True) for field in fields
        )
        yield Crops(gather(ring.pixels, places, orders, turns), *others)
