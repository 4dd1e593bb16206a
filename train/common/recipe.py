"""What a model tells the training loop. denoise/recipe.py is the example to follow."""

from collections.abc import Generator, Iterator
from typing import Literal, NamedTuple, Protocol

import torch
from torch import Tensor

from .frames import Batch, Result


class Design(NamedTuple):
    """The shape of a model."""

    levels: int  # live below the full-size blocks: 3 reach 128 channels, 4 reach 256, and 5 reach 512
    controls: tuple[Literal["tone", "structure"], ...]  # that the network may read
    signal: Literal["display", "coded", "unclamped"] = "display"  # how it wants the picture: docs/frame.md
    extras: tuple[tuple[str, tuple[int, ...]], ...] = ()  # names and shapes of weights for training only
    memory: int = 0  # channels that the loss keeps from one frame to the next
    starts_halved: bool = False  # the full-size blocks begin with no effect, as a halved stage needs
    outer_pace: float = 1  # scales the rates of those two blocks, which then start late


class Stage(NamedTuple):
    """A run of steps. Its learning rates rise, hold, and then fall to zero."""

    name: str
    steps: int
    batch: int  # crops in a step
    side: int  # of a crop; a multiple of 64
    pace: float  # scales the rates
    hold: float  # the share of the steps before the rates start to fall; at 1, the next stage must do that
    is_halved: bool = False  # its crops have half the resolution, which is twice as fast: see Network
    freezing: float = 0.85  # the share of the steps before the matrices begin to freeze
    floor: float = 0  # the share of the rates that is left at the end, for the next stage to go on from
    done: int = 0  # of its steps, when the loop asks for its batches


class Recipe(Protocol):
    name: str
    design: Design
    stages: tuple[Stage, ...]

    def batches(self, stage: Stage, seed: list[int], device: torch.device) -> Generator[Batch, None, None]:
        """Endless. Each crop's history is the result for the same crop clips.STREAM_GROUPS batches earlier."""

    def held_out(self, stage: Stage, device: torch.device) -> Iterator[tuple[str, Iterator[Batch]]]:
        """Named cases that are never trained on, each as the successive frames of some clips."""

    def loss(self, result: Result, batch: Batch) -> tuple[Tensor, Tensor]:
        """A number, and the design's channels of memory, which come back as `View.memory`.

        On a GPU this is compiled and replayed, so it must not branch on a tensor's values.
        """
