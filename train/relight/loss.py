"""What training minimises. Each cost is a mean square for each picture, in colours from 0 to 1."""

from typing import NamedTuple

import torch
from common import frames
from common.frames import Batch, Result
from common.network import HEAD_CHANNELS, pool
from torch import Tensor

from relight.develop import HINTS

LEVELS = 5
# Heads that guess the geometry from each level. Without them, training finds only halos at edges.
HEADS = tuple((f"hints{level}", (HEAD_CHANNELS << level, HINTS)) for level in range(LEVELS))
MEMORY = 4  # the last frame's error, and its grey
GOOD_ENOUGH = 6e-4  # the cost below which a picture stops pulling harder
OVERSHOOT_WEIGHT = 0.01
# Near an error of this size, a kept pixel's cost turns from square to linear, so small changes still count.
KEPT_KNEE = 1 / 255
FLICKER_KNEE = 0.2 / 255
SPARKLE_KNEE, SPARKLE_WEIGHT = 1 / 255, 0.01
BRISK_SPEED, LEAST_SLOWNESS = 3, 0.1  # in pixels a frame; a share
DIM_GREY, MOST_DIMNESS = 0.3, 6


class Weights(NamedTuple):
    boldness: Tensor | float
    steadiness: Tensor | float
    keeping: Tensor | float
    hints: Tensor | float
    edges: Tensor | float
    emphasis: Tensor | float = 1
    severity: Tensor | float = 0


class Drift(NamedTuple):
    """How the error has changed along the motion."""

    colours: Tensor  # 0 where there is no past
    likeness: Tensor  # for each 4x4 pixels, how far the past shows the same thing: not over a missed cut


def mean(x: Tensor) -> Tensor:
    return x.mean((1, 2, 3))


def shrunk(x: Tensor, factor: int) -> Tensor:
    return x.unflatten(2, (-1, factor)).unflatten(1, (-1, factor)).mean((2, 4))


def fidelity(error: Tensor) -> Tensor:
    """Shading is of middle frequencies. The highest are mostly the tracer's noise, and the lowest depend on
    what is outside the crop, so both count less."""
    middle = shrunk(error, 4)
    return 0.5 * mean(error.square()) + mean(middle.square()) - 0.5 * mean(shrunk(middle, 16).square())


def jaggedness(error: Tensor) -> Tensor:
    """What only the full-size blocks can mend: the error within each 2x2 pixels."""
    return mean(error.square()) - mean(shrunk(error, 2).square())


def contrast(effect: Tensor) -> Tensor:
    """The strength of shading 4 to 16 pixels wide, in each tile of 64x64."""
    fine = shrunk(effect, 4)
    energy = shrunk(fine.square(), 16) - shrunk(shrunk(fine, 4).square(), 4)
    return (energy.mean(3, keepdim=True).clamp(min=0) + 1e-6).sqrt()


def timidity(effect: Tensor, wanted: Tensor) -> Tensor:
    """Squared error answers a shadow of uncertain place with a faint blur. This asks only for its strength."""
    return mean((contrast(wanted) - contrast(effect)).relu().square())


def dimness(grey: Tensor) -> Tensor:
    """How much more a squared error counts in a dark picture, where shade of any depth is a few codes."""
    return (DIM_GREY / (mean(grey) + 1e-3)).square().clamp(1, MOST_DIMNESS)


def magnitude(x: Tensor, knee: float) -> Tensor:
    """The absolute value, but a square below the knee."""
    return (x.square() + knee**2).sqrt() - knee


def trespass(error: Tensor, kept: Tensor, severity: Tensor | float = 0) -> Tensor:
    """The change to what must stay. It is weighed as if an error of 16 codes were squared.

    That leaves most pixels exactly as they are, but lets a few take a deep shadow. `severity` adds the true square.
    """
    return mean(kept * (16 / 255 * magnitude(error, KEPT_KNEE) + severity * error.square()))


def drift_of(memory: Tensor, recalled: Tensor, has_past: Tensor) -> Drift:
    change = memory - recalled
    return Drift(change[..., :3] * has_past, (-shrunk(change[..., 3:].abs(), 4) / 0.03).exp())


def slowness(vectors: Tensor) -> Tensor:
    """How much a picture's flicker counts. Fast motion hides it, and there the cure is a faint effect that lags."""
    speeds = (vectors / 16).square().sum(3, keepdim=True)
    return mean(1 / (1 + speeds / BRISK_SPEED**2)).clamp(min=LEAST_SLOWNESS)


def flicker(drift: Drift) -> Tensor:
    """The drift of each 4x4 pixels, and of single ones.

    A single pixel's change is not squared. Rounding to 8 bits turns a small one into a whole code, as often
    as it is large, and in a moving scene a large one is mostly the tracer's noise.
    """
    colours, likeness = drift
    return mean((shrunk(colours, 4).square() + shrunk(magnitude(colours, FLICKER_KNEE), 4) / 255) * likeness)


def sparkle(drift: Drift) -> Tensor:
    """The square of each single pixel's change, which edges have most of. The logarithm mutes it where the
    tracer's noise changes too, so it acts on pans."""
    squares = mean(shrunk(drift.colours.square(), 4) * drift.likeness)
    return (1 + squares / SPARKLE_KNEE**2).log()


def hint_error(result: Result, hints: Tensor, known: Tensor) -> Tensor:
    errors = []
    for (name, _), decoded in zip(HEADS, result.decoded, strict=True):
        if hints.shape[1] > decoded.shape[1]:  # level 0 has the size of a halved crop
            hints, known = pool(hints), pool(known)
        guesses = decoded @ result.extras[name].to(decoded.dtype)
        errors.append(((guesses - hints).square() * known).mean())
    return torch.stack(errors).mean()


def loss(result: Result, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
    kept, known, hints, deepening, vectors = batch.notes.split([1, 1, HINTS, 1, 2], 3)
    error, view = frames.error(result.codes, batch), result.view
    wanted = -frames.error(batch.source, batch)
    memory = torch.cat([error, view.proxy.mean(3, keepdim=True)], 3)
    drift = drift_of(memory, *frames.sample_past(view.memory, vectors))
    # Levels look much like the scenes whose shade is true, so squared error settles between the two depths.
    # The logarithm favours the fainter, whose errors are smaller.
    as_level = deepening[:, 0, 0, 0].clamp(max=1)
    emphasis = 1 + (weights.emphasis - 1) * as_level
    shading = fidelity(error) + weights.boldness * as_level * timidity(wanted + error, wanted)
    steadiness = weights.steadiness * slowness(vectors)
    cost = (
        shading * (1 + (dimness(view.proxy) - 1) * as_level)
        + weights.keeping * trespass(error, kept, weights.severity)
        + steadiness * flicker(drift)
        + OVERSHOOT_WEIGHT * result.overshoot
    )
    guessing = 2 * weights.hints * hint_error(result, hints, known)
    # These hold the tracer's noise, which in the logarithm of `cost` would mute all else.
    fine = weights.edges * (1 + jaggedness(error) / GOOD_ENOUGH).log()
    fine += steadiness * SPARKLE_WEIGHT * sparkle(drift)
    return (emphasis * (1 + cost / GOOD_ENOUGH).log() + fine).mean() + guessing, memory
