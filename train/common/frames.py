"""nrfilter's steps around the network (docs/frame.md), on batches of [picture][y][x][channel]."""

from typing import NamedTuple

import torch
from torch import Tensor

NO_PAST = -32768  # a motion vector that leads out of any picture
HEADROOM = 0.5  # how far outside 0..1 a model with the unclamped signal sees and acts, in YUV


class Batch(NamedTuple):
    source: (
        Tensor  # codes at the scale of 8 bits, with each of subsampled chroma repeated over its 2x2 pixels
    )
    coding: Tensor  # [picture][...]: video.Format.coding
    vectors: Tensor  # to the past, in sixteenths of a pixel
    controls: Tensor  # lanes 11 to 14 of the features: see `control_lanes`
    target: Tensor  # R'G'B', with white at 1
    notes: Tensor  # of any shape, for the recipe's loss


class Coding(NamedTuple):
    """Each has the picture as its first axis."""

    to_rgb: Tensor  # [plane][colour]
    to_codes: Tensor  # its inverse
    zero: Tensor  # [plane]: the codes of black
    taps: Tensor  # [y, x][3]: what turns the repeated chroma into bilinear interpolation
    inverse_taps: Tensor  # [y, x][5]: what undoes that, at the first pixel of each 2x2


def unpacked(coding: Tensor) -> Coding:
    to_rgb, to_codes, zero, taps, inverse = coding.split([9, 9, 3, 6, 10], 1)
    return Coding(
        to_rgb.view(-1, 3, 3), to_codes.view(-1, 3, 3), zero, taps.view(-1, 2, 3), inverse.view(-1, 2, 5)
    )


def control_lanes(tone: Tensor, structure: Tensor) -> Tensor:
    """From maps of one channel, as they are without auto-mask. nrfilter turns that off for our models.

    With it, lane 14 holds the structure, and without it -1. A network that meets both learns to ignore the lane.
    """
    unused = torch.full_like(structure, -1)
    return torch.cat([tone, structure, unused, unused], 3)


def transformed(pixels: Tensor, matrices: Tensor) -> Tensor:
    return (pixels[..., None] * matrices[:, None, None]).sum(3)


def to_rgb(codes: Tensor, coding: Tensor) -> Tensor:
    form = unpacked(coding)
    return transformed(codes - form.zero[:, None, None], form.to_rgb)


def filter_chroma(codes: Tensor, taps: Tensor) -> Tensor:
    chroma, reach = codes[..., 1:], taps.shape[2] // 2
    for axis in (1, 2):
        size = chroma.shape[axis]
        first, last = chroma.narrow(axis, 0, 1), chroma.narrow(axis, size - 1, 1)
        padded = torch.cat([first] * reach + [chroma] + [last] * reach, axis)
        terms = [
            padded.narrow(axis, i, size) * taps[:, axis - 1, i, None, None, None]
            for i in range(2 * reach + 1)
        ]
        chroma = sum(terms[1:], terms[0])
    return torch.cat([codes[..., :1], chroma], 3)


def catmull_rom(steps: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The positions and weights of four taps, along a new last axis."""
    t = (steps & 15) / 16
    weights = [
        t * (t * (1 - t / 2) - 0.5),
        1 + t * t * (1.5 * t - 2.5),
        t * (0.5 + t * (2 - 1.5 * t)),
        t * t * (t - 1) / 2,
    ]
    positions = (steps >> 4)[..., None] + torch.arange(-1, 3, device=steps.device)
    return positions.clamp(0, size - 1), torch.stack(weights, -1)


def sample_past(history: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The past, and where there is one."""
    count, height, width, _ = history.shape
    x = vectors[..., 0].long() + 16 * torch.arange(width, device=history.device)
    y = vectors[..., 1].long() + 16 * torch.arange(height, device=history.device)[:, None]
    has_past = (x >= -8) & (x <= 16 * width - 8) & (y >= -8) & (y <= 16 * height - 8)
    (columns, across), (rows, down) = catmull_rom(x, width), catmull_rom(y, height)
    pictures = torch.arange(count, device=history.device).view(-1, 1, 1, 1, 1)
    taps = history[pictures, rows[..., None], columns[..., None, :]]
    past = (taps * (down[..., None] * across[..., None, :])[..., None]).sum((3, 4))
    return past, has_past[..., None]


class View(NamedTuple):
    proxy: Tensor
    past: Tensor
    has_past: Tensor
    features: Tensor
    memory: Tensor  # any further channels of the history. They are not moved
    headroom: Tensor  # for each picture
    excess: Tensor  # what the network is shown beyond the proxy


def is_yuv(coding: Tensor) -> Tensor:
    """For each picture, in a shape that broadcasts over its pixels."""
    return (unpacked(coding).zero[:, 1] > 0).view(-1, 1, 1, 1)


def excess(colours: Tensor, headroom: Tensor) -> Tensor:
    return (colours - colours.clamp(0, 1)).clamp(-headroom, headroom)


def look(batch: Batch, history: Tensor, signal: str = "display") -> View:
    """The lanes of noise and style are left at zero: the adapter does not read them."""
    codes = filter_chroma(batch.source, unpacked(batch.coding).taps)
    colours, headroom = (
        to_rgb(codes, batch.coding),
        is_yuv(batch.coding) * (HEADROOM * (signal == "unclamped")),
    )
    proxy, beyond = colours.clamp(0, 1).half().float(), excess(colours, headroom)
    moved, has_past = sample_past(history[..., :3], batch.vectors)
    past = torch.where(has_past, moved.clamp(0, 1).half().float(), proxy + beyond)
    zero = torch.zeros_like(proxy[..., :1])
    pictures = (torch.cat([proxy + beyond, past], 3) - 0.5).half().float() / 8
    lanes = [zero, zero, zero, zero + 1, pictures, zero, batch.controls, zero]
    return View(proxy, past, has_past, torch.cat(lanes, 3), history[..., 3:].clone(), headroom, beyond)


def truncated(x: Tensor) -> Tensor:
    """To a half, towards zero. Where much of the past is kept, that loss would add up to a visible one."""
    fixed = x.detach()
    return x + ((fixed.view(torch.int32) & -0x2000).view(torch.float32) - fixed)


class Result(NamedTuple):
    history: Tensor
    codes: Tensor  # before they are rounded
    overshoot: Tensor  # for each picture, the mean square of what the composition clamps away
    view: View
    decoded: list[Tensor]  # as network.Pass has them
    extras: dict[str, Tensor]  # the weights that the design lists for training only


def compose(head: Tensor, view: View, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """The first three fields of a Result."""
    form, unclamped = (unpacked(batch.coding), view.proxy + view.excess + head[..., :3] / 4)
    # No leak: some noise on black 4:2:0 cannot be cancelled, and would drive the head down without end.
    neural, beyond = unclamped.clamp(0, 1), excess(unclamped, view.headroom)
    overshoot = (unclamped - neural - beyond).square().mean((1, 2, 3))
    neural = truncated(neural + head[..., 3:].sigmoid() * view.has_past * (view.past - neural))
    change = transformed(neural - view.proxy + beyond - view.excess, form.to_codes)
    change = filter_chroma(change, form.inverse_taps)
    quads = change[..., 1:].unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
    is_subsampled = (form.taps[:, 0, 1] < 1).view(-1, 1, 1, 1, 1, 1)
    chroma = torch.where(is_subsampled, quads[:, :, :1, :, :1], quads).flatten(3, 4).flatten(1, 2)
    return neural, batch.source + torch.cat([change[..., :1], chroma], 3), overshoot


def leaky_clamp(x: Tensor) -> Tensor:
    """Clamps to 0..1, but lets a little gradient through, so that a pixel can come back."""
    leak = 0.1 * (x - x.clamp(0, 1))
    return x.clamp(0, 1) + leak - leak.detach()


def error(codes: Tensor, batch: Batch) -> Tensor:
    """In R'G'B' as a display shows it, against the target."""
    return leaky_clamp(to_rgb(codes, batch.coding)) - batch.target.clamp(0, 1)
