"""What the denoiser should make of a crop at each strength, and what a miss costs."""

import torch
from common import frames
from common.clips import SOURCE, TRUTH, VECTORS, Crops
from common.frames import Batch, Result
from torch import Tensor
from torch.nn import functional

# The squared errors below which a crop stops pulling harder.
GOOD_ENOUGH, GOOD_ENOUGH_IN_THE_DARK = 10 ** (-44 / 10), 10 ** (-60 / 10)
# What counts on clean crops is the worst. Up to this error their cost is nearly linear, so none is given up on.
WORST_ON_CLEAN = 10 ** (-37 / 10)
OVERSHOOT_WEIGHT = 0.01  # beside the error; it brings clamped pixels back
# On the mean error of a dark crop, which is graded up later: a tenth of an 8-bit code shows then.
BIAS_WEIGHT, SMALL_BIAS = 1000, 5e-5


def strengths(dice: Tensor, is_clean: Tensor, side: int) -> Tensor:
    """A map of --structure for each crop. Some have two levels, which meet at a hard or a soft edge."""
    is_set, level, other, mode, shape, angle, place = dice[:, :7, None, None].unbind(1)
    is_clean = is_clean[:, None, None] > 0
    # Whoever asks for more has noise, so clean crops are seldom seen with it: doubt then goes that way.
    level = torch.where(is_set < torch.where(is_clean, 0.1, 0.22), (2.3 * level - 0.1).clamp(0, 2), 1.0)
    along = torch.linspace(-1, 1, side, device=dice.device)
    distance = along * (6.283 * angle).cos() + along[:, None] * (6.283 * angle).sin() + place - 0.5
    has_mask = (mode < 0.3) & (level != 1)
    mask = (distance * 2000**shape).sigmoid() * has_mask
    structure = torch.lerp(level.expand_as(mask), (2.6 * other - 0.5).clamp(0, 2).expand_as(mask), mask)
    return structure[..., None]


def smoothed(picture: Tensor, noise: Tensor) -> Tensor:
    """Lee's filter: it flattens what varies by less than `noise`, a variance, and keeps edges."""

    def mean(x: Tensor) -> Tensor:
        return functional.avg_pool2d(x, 5, 1, 2, count_include_pad=False)

    x = picture.permute(0, 3, 1, 2).contiguous()
    local = mean(x)
    variance = mean((x - local).square().mean(1, keepdim=True))
    return (local + (x - local) * variance / (variance + noise)).permute(0, 2, 3, 1)


def to_batch(crops: Crops, *, has_strengths: bool) -> Batch:
    """Below a strength of 1 the target keeps a part of the noise. Above, it loses the faintest detail too."""
    source = crops.pixels[..., SOURCE]
    noisy, truth = (
        frames.to_rgb(crops.pixels[..., part], crops.coding).clamp(0, 1) for part in (SOURCE, TRUTH)
    )
    _, is_dark, is_clean = crops.notes.unbind(1)
    dice = crops.dice if has_strengths else torch.ones_like(crops.dice)
    structure = strengths(dice, is_clean, source.shape[1])
    noise = (3 / 255) ** 2 + 0.15 * (noisy - truth).square().mean((1, 2, 3), keepdim=True)
    harder = (smoothed(truth, noise) - truth) * (1 - is_dark[:, None, None, None])
    target = truth + (1 - structure).relu() * (noisy - truth) + (structure - 1).relu() * harder
    controls = frames.control_lanes(torch.ones_like(structure), structure)
    return Batch(source, crops.coding, crops.pixels[..., VECTORS], controls, target, crops.notes)


def loss(result: Result, batch: Batch) -> Tensor:
    """The logarithm of each crop's squared error, so that a decibel counts alike at every level of noise."""
    importance, is_dark, is_clean = batch.notes.unbind(1)
    error = frames.error(result.codes, batch)
    floor = torch.where(is_clean > 0, WORST_ON_CLEAN, GOOD_ENOUGH)
    floor = torch.where(is_dark > 0, GOOD_ENOUGH_IN_THE_DARK, floor)
    cost = (error.square().mean((1, 2, 3)) + floor + OVERSHOOT_WEIGHT * result.overshoot).log()
    bias = (error.mean((1, 2)).square().mean(1) + SMALL_BIAS**2).sqrt()
    return ((cost + BIAS_WEIGHT * is_dark * bias) * importance).mean()
