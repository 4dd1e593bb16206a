"""Clips to train on: shots that are rendered, set in motion, and sent on as a user's files would be."""

import itertools
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from common import clips
from common.clips import Label
from common.video import Codes, Samples, estimate_motion
from common.workers import Maker, Workers
from torch import Tensor

from relight import delivery, overlays
from relight.develop import HINTS
from relight.dice import Dice
from relight.library import Stock, library_of
from relight.shots import Brief, Shot, make_shot
from relight.studio import Studio

# The planes of a clip. The change that --tone scales stands in the place of common.clips.TRUTH.
SOURCE, TONE, VECTORS = clips.SOURCE, clips.TRUTH, clips.VECTORS
STRUCTURE = slice(VECTORS.stop, VECTORS.stop + 3)
NOTES = slice(STRUCTURE.stop, STRUCTURE.stop + 2 + HINTS)  # kept, known and hints, of develop.Pictures
PLANES = NOTES.stop

# A pan over one picture costs one render, and is the exact case of a shift. So most clips are pans.
MOVING_SHARE = 0.3
PAN_SPEEDS = (0, 0, 1, 1, 1, 2, 3, 4)  # in pixels a frame, along each axis
STILLS, FRAMES = 4, 8  # in a clip


class Plan(NamedTuple):
    """What the clips of one stream have in common."""

    stock: Stock
    side: int
    is_stills: bool
    rounds: int
    compressed_share: float
    overlay: overlays.Kind | None = None  # else any

    @property
    def frames(self) -> int:
        return STILLS if self.is_stills else FRAMES


def shots_for(plan: Plan, seed: list[int]) -> list[Shot]:
    """The part of a clip that only needs a CPU."""
    dice, library = Dice(f"clip {seed}"), library_of(plan.stock)
    if plan.is_stills:
        briefs = [Brief(plan.side, overlay=plan.overlay)] * STILLS
    elif dice.chance(MOVING_SHARE):
        overlay = plan.overlay or dice.choice([overlays.nothing, overlays.display])
        briefs = [Brief(plan.side, FRAMES, overlay=overlay)]
    else:
        briefs = [Brief(plan.side + max(PAN_SPEEDS) * (FRAMES - 1), overlay=plan.overlay)]
    return [make_shot(f"{seed} {number}", library, brief) for number, brief in enumerate(briefs)]


def panned(picture: Tensor, side: int, dice: Dice) -> Tensor:
    starts = []
    for _ in range(2):
        speed = dice.choice(PAN_SPEEDS)
        starts.append([speed * frame for frame in range(FRAMES)][:: dice.choice([1, -1])])
    return torch.stack([picture[y : y + side, x : x + side] for y, x in zip(*starts, strict=True)])


def film(studio: Studio, plan: Plan, shots: list[Shot], seed: list[int]) -> tuple[Tensor, Codes]:
    """A clip that lacks its source and vectors, and the plain pictures from which `deliver` makes those."""
    pictures = studio.render(shots, plan.rounds)
    plain = (255 * pictures.plain).round()
    vectors = torch.zeros_like(plain[..., :2])
    planes = [
        plain,
        pictures.tone,
        vectors,
        pictures.structure,
        pictures.kept,
        pictures.known,
        pictures.hints,
    ]
    clip = torch.cat(planes, -1).flatten(0, 1).half()
    if len(clip) == 1:
        clip = panned(clip[0], plan.side, Dice(f"pan {seed}"))
    return clip, clip[..., SOURCE].byte().cpu().numpy()


def deliver(plan: Plan, plain: Codes, delivered: Samples, seed: list[int]) -> Label:
    """Fills `delivered` with the source's codes and the vectors."""
    form, source = delivery.degraded(plain, Dice(f"delivery {seed}"), plan.compressed_share)
    delivered[..., :3], delivered[..., 3:] = source, 0
    if not plan.is_stills:
        delivered[1:, ..., 3:] = estimate_motion(source, form, plan.stock.build)
    return Label(form.coding, np.zeros(0, np.float32), plan.is_stills)


def delivered_shape(plan: Plan) -> tuple[int, ...]:
    return plan.frames, plan.side, plan.side, 5


def completed(clip: Tensor, delivered: Tensor) -> Tensor:
    clip[..., SOURCE], clip[..., VECTORS] = delivered.to(clip.device).split([3, 2], 3)
    return clip


def make_clip(studio: Studio, plan: Plan, seed: list[int]) -> tuple[Tensor, Label]:
    clip, plain = film(studio, plan, shots_for(plan, seed), seed)
    delivered = np.empty(delivered_shape(plan), np.float16)
    label = deliver(plan, plain, delivered, seed)
    return completed(clip, torch.from_numpy(delivered)), label


def make_clips(
    studio: Studio, plan: Plan, seed: list[int], workers: Workers
) -> Iterator[tuple[Tensor, Label]]:
    """Endless. The same as `make_clip` on numbered seeds, with the CPU's parts done ahead by the workers."""
    ahead = len(workers.slots)
    planned = deque(workers.pool.submit(shots_for, plan, [*seed, number]) for number in range(ahead))
    filmed: deque[Tensor] = deque()

    def orders() -> Iterator[tuple[Maker, list[int]]]:
        for number in itertools.count():
            planned.append(workers.pool.submit(shots_for, plan, [*seed, number + ahead]))
            clip, plain = film(studio, plan, planned.popleft().result(), [*seed, number])
            filmed.append(clip)
            yield partial(deliver, plan, plain), [*seed, number]

    for delivered, label in workers.clips(orders()):
        clip = filmed.popleft()  # held until the next is asked for, as another stream may have allocated it
        yield completed(clip, delivered), label
