"""What the denoiser should make of a crop at each strength, and what a miss costs."""

import torch
from common import frames
from common.clips import SOURCE, TRUTH, VECTORS, Crops
from common.frames import Batch, Result
from torch import Tensor
from torch.nn import functional

# The squared errors below which a crop stops pulling harder.
GOOD_ENOUGH, GOOD_ENOUGH_IN_THE_DARK = 10 ** (-44 / 10), 10 ** (-60 / 10)
# What counts on clean crops is the worst. Their cost is steepest at this error, and has this share of that slope at none.
WORST_ON_CLEAN, FIRST_SLOPE = 10 ** (-41 / 10), 0.35
OVERSHOOT_WEIGHT = 0.01  # beside the error; it brings clamped pixels back
# On the mean error of a dark crop, which is graded up later: a tenth of an 8-bit code shows then.
BIAS_WEIGHT, SMALL_BIAS = 1000, 5e-5


def strengths(dice: Tensor, share: Tensor, side: int) -> Tensor:
    """A map of --structure for each crop, which is not 1 for a share of them. Some have two levels, which meet at a hard or a soft edge."""
    is_set, level, other, mode, shape, angle, place = dice[:, :7, None, None].unbind(1)
    level = torch.where(is_set < share[:, None, None], (2.3 * level - 0.1).clamp(0, 2), 1.0)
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
    noisy, truth = (frames.to_rgb(crops.pixels[..., part], crops.coding) for part in (SOURCE, TRUTH))
    _, is_dark, is_clean, is_on_request = crops.notes.unbind(1)
    dice = crops.dice if has_strengths else torch.ones_like(crops.dice)
    # Whoever asks for more has noise, so clean crops are seldom seen with it: doubt then goes that way.
    structure = strengths(dice, 0.14 - 0.08 * is_clean + 0.8 * is_on_request, source.shape[1])
    noise = (3 / 255) ** 2 + 0.15 * (noisy - truth).square().mean((1, 2, 3), keepdim=True)
    harder = (smoothed(truth, noise) - truth) * (1 - is_dark[:, None, None, None])
    target = truth + (1 - structure).relu() * (noisy - truth) + (structure - 1).relu() * harder
    requested = torch.lerp(noisy, truth, (structure - 1).relu())
    target = torch.where(is_on_request[:, None, None, None] > 0, requested, target)
    controls = frames.control_lanes(torch.ones_like(structure), structure)
    return Batch(source, crops.coding, crops.pixels[..., VECTORS], controls, target, crops.notes)


def loss(result: Result, batch: Batch) -> Tensor:
    """The logarithm of each crop's squared error, so that a decibel counts alike at every level of noise."""
    importance, is_dark, is_clean, _ = batch.notes.unbind(1)
    colours = frames.to_rgb(result.codes, batch.coding)
    # What lies out of range stays in a YUV file, and shows once that is scaled, graded or coded.
    error = torch.where(frames.is_yuv(batch.coding), colours, frames.leaky_clamp(colours)) - batch.target
    square = error.square().mean((1, 2, 3)) + OVERSHOOT_WEIGHT * result.overshoot
    cost = (square + torch.where(is_dark > 0, GOOD_ENOUGH_IN_THE_DARK, GOOD_ENOUGH)).log()
    harm = square / WORST_ON_CLEAN
    cost = torch.where(is_clean > is_dark, (harm * (harm + FIRST_SLOPE)).log1p(), cost)
    bias = (error.mean((1, 2)).square().mean(1) + SMALL_BIAS**2).sqrt()
    return ((cost + BIAS_WEIGHT * is_dark * bias) * importance).mean()
