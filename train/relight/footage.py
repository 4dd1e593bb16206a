"""Clips to train on: shots that are rendered, set in motion, and sent on as a user's files would be."""

import itertools
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import torch
from common import clips
from common.clips import Label
from common.video import Codes, Samples, estimate_motion
from common.workers import Maker, Workers
from torch import Tensor

from relight import delivery, overlays
from relight.develop import HINTS, Pictures
from relight.dice import Dice
from relight.library import Stock, library_of
from relight.shots import Brief, Shot, make_halved_shot, make_shot
from relight.studio import Studio

# The planes of a clip. The change that --tone scales stands in the place of common.clips.TRUTH.
SOURCE, TONE, VECTORS = clips.SOURCE, clips.TRUTH, clips.VECTORS
STRUCTURE = slice(VECTORS.stop, VECTORS.stop + 3)
# Kept, known and hints, of develop.Pictures, and the look's deepening.
NOTES = slice(STRUCTURE.stop, STRUCTURE.stop + 3 + HINTS)
KEPT, KNOWN = NOTES.start, NOTES.start + 1
RIGHTWARD = NOTES.start + 2  # the hint that is the normal's first part
PLANES = NOTES.stop

# A pan over one picture costs one render, and is the exact case of a shift. So most motion is pans.
MOVING_SHARE = 0.4
PAN_SPEEDS = (0, 0, 1, 1, 1, 2, 3, 4)  # in pixels a frame, along each axis
CHANGING_LIGHT_SHARE = 0.2  # of the clips with motion
# A change to an overlay costs this many times as much as one to the sky. It is small, and among scenery that
# pulls the other way.
OVERLAY_WEIGHT = 12
# One that hides all needs less than the sky: it has the loss's logarithm to itself.
SCREEN_WEIGHT = 0.4
WIDEST_PADDING = 0.2  # of a side


Kind = Literal["stills", "moving", "pan"]


class Plan(NamedTuple):
    """What the clips of one stream have in common."""

    stock: Stock
    side: int
    frames: int
    stills_share: float
    rounds: int
    compressed_share: float
    is_halved: bool = False
    overlay: overlays.Kind | None = None  # else any
    padded_share: float = 0  # of the clips, at each of two edges
    level_share: float = 0  # of the shots


def kind_of(plan: Plan, seed: list[int]) -> Kind:
    motion = 1 - plan.stills_share
    shares: dict[Kind, float] = {
        "stills": plan.stills_share,
        "moving": motion * MOVING_SHARE,
        "pan": motion * (1 - MOVING_SHARE),
    }
    return Dice(f"kind {seed}").choices(list(shares), list(shares.values()))[0]


def shots_for(plan: Plan, seed: list[int]) -> list[Shot]:
    """The part of a clip that only needs a CPU."""
    dice, library = Dice(f"clip {seed}"), library_of(plan.stock)
    if (kind := kind_of(plan, seed)) == "stills":
        briefs = [Brief(plan.side, overlay=plan.overlay)] * plan.frames
    elif kind == "moving":
        overlay = plan.overlay or dice.choice([overlays.nothing, overlays.display])
        briefs = [Brief(plan.side, plan.frames, overlay=overlay)]
    else:
        briefs = [Brief(plan.side + max(PAN_SPEEDS) * (plan.frames - 1), overlay=plan.overlay)]
    make = make_halved_shot if plan.is_halved else make_shot
    briefs = [brief._replace(level_share=plan.level_share) for brief in briefs]
    return [make(f"{seed} {number}", library, brief) for number, brief in enumerate(briefs)]


def pan_speeds(seed: list[int]) -> list[int]:
    """Of the view, rightwards and downwards."""
    dice = Dice(f"pan {seed}")
    return [dice.choice(PAN_SPEEDS) * dice.choice([1, -1]) for _ in range(2)]


def panned(picture: Tensor, plan: Plan, speeds: list[int]) -> Tensor:
    starts = np.outer(range(plan.frames), speeds)
    return torch.stack([picture[y : y + plan.side, x : x + plan.side] for x, y in starts - starts.min(0)])


def with_changing_light(clip: Tensor, dice: Dice) -> Tensor:
    """A lamp that flickers or fades, which the past must not hold back. Skies and overlays stay."""
    frames, least = len(clip), dice.uniform(0.5, 0.9)
    flicker = [dice.choice([least, 1]) for _ in range(frames)]
    fade = np.linspace(least, 1, frames).tolist()[:: dice.choice([1, -1])]
    levels = torch.tensor(dice.choice([flicker, fade]), device=clip.device).view(-1, 1, 1, 1)
    gains, changed = torch.where(clip[..., KEPT, None] > 0, 1, levels), clip.clone()
    changed[..., SOURCE] = (gains * clip[..., SOURCE]).round()
    for planes in (TONE, STRUCTURE):
        changed[..., planes] *= gains
    return changed


def padded(clip: Tensor, share: float, dice: Dice) -> Tensor:
    """nrfilter mirrors a picture beyond its right and lower edges. There the geometry counts as unknown."""
    for axis in (1, 2):
        if dice.chance(share):
            padding = dice.randint(1, int(WIDEST_PADDING * clip.shape[axis]))
            inside = clip.shape[axis] - padding
            mirrored = clip.narrow(axis, inside - 1 - padding, padding).flip(axis)
            mirrored[..., KNOWN] = 0
            clip = torch.cat([clip.narrow(axis, 0, inside), mirrored], axis)
    return clip


def weighted_kept(pictures: Pictures) -> Tensor:
    has_scenery = pictures.known.amax((1, 2, 3), keepdim=True) > 0
    over_scenery = torch.where(pictures.known == 0, OVERLAY_WEIGHT, 1)
    return pictures.kept * torch.where(has_scenery, over_scenery, SCREEN_WEIGHT)


def film(studio: Studio, plan: Plan, shots: list[Shot], seed: list[int]) -> tuple[Tensor, Codes]:
    """A clip that lacks its source and vectors, and the plain pictures from which `deliver` makes those."""
    pictures = studio.render(shots, plan.rounds)
    plain = (255 * pictures.plain).round()
    vectors = torch.zeros_like(plain[..., :2])
    deepening = plain.new_tensor([shot.look.deepening for shot in shots]).view(-1, 1, 1, 1, 1)
    planes = [
        plain,
        pictures.tone,
        vectors,
        pictures.structure,
        weighted_kept(pictures),
        pictures.known,
        pictures.hints,
        deepening.expand_as(pictures.known),
    ]
    clip = torch.cat(planes, -1).flatten(0, 1).half()
    kind, light = kind_of(plan, seed), Dice(f"light {seed}")
    if kind == "pan":
        clip = panned(clip[0], plan, pan_speeds(seed))
    if kind != "stills" and light.chance(CHANGING_LIGHT_SHARE):
        clip = with_changing_light(clip, light)
    clip = padded(clip, plan.padded_share, Dice(f"padding {seed}"))
    return clip, clip[..., SOURCE].byte().cpu().numpy()


def deliver(plan: Plan, plain: Codes, delivered: Samples, seed: list[int]) -> Label:
    """Fills `delivered` with the source's codes and the vectors. A pan's true vector is in the label's notes."""
    plain = delivery.roughened(plain, Dice(f"grain {seed}"), plan.is_halved)
    form, source = delivery.degraded(plain, Dice(f"delivery {seed}"), plan.compressed_share, plan.is_halved)
    delivered[..., :3], delivered[..., 3:] = source, 0
    if (kind := kind_of(plan, seed)) != "stills":
        delivered[1:, ..., 3:] = estimate_motion(source, form, plan.stock.build)
    speeds = np.array(pan_speeds(seed) if kind == "pan" else [0, 0], np.float32)
    return Label(form.coding, 16 * speeds, kind == "stills")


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
    """Endless. The same as `make_clip` on numbered seeds, with the CPU's parts done ahead by workers."""
    ahead = len(workers.slots)
    planned = deque(workers.pool.submit(shots_for, plan, [*seed, number]) for number in range(ahead))
    filmed: deque[Tensor] = deque()
    yield make_clip(studio, plan, seed)  # at once, so that compiling need not wait for the queues to fill

    def orders() -> Iterator[tuple[Maker, list[int]]]:
        for number in itertools.count():
            planned.append(workers.pool.submit(shots_for, plan, [*seed, number + ahead]))
            clip, plain = film(studio, plan, planned.popleft().result(), [*seed, number])
            filmed.append(clip)
            yield partial(deliver, plan, plain), [*seed, number]

    for delivered, label in workers.clips(orders()):
        clip = filmed.popleft()  # held until the next is asked for, as another stream may have allocated it
        yield completed(clip, delivered), label
