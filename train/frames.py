"""nrfilter's steps around the network (docs/frame.md), on batches of [picture][y][x][channel]."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from video import Codes, Format

NO_PAST = -32768  # the x of a motion vector


class Batch(NamedTuple):
    """Samples are 8-bit codes, with each of subsampled chroma repeated over its 2x2 pixels."""

    source: Tensor
    truth: Tensor
    vectors: Tensor  # in sixteenths of a pixel
    to_rgb: Tensor  # [picture][plane][colour]
    to_codes: Tensor  # its inverse
    zero: Tensor  # [picture][plane]: the codes of black
    taps: Tensor  # [picture][y, x][3]: what turns the repeated chroma into bilinear interpolation
    inverse_taps: Tensor  # [picture][y, x][5]: what undoes that, at the first pixel of each 2x2
    importance: Tensor


def batch_of_one(source: Codes, truth: Codes, vectors: NDArray[np.int16], form: Format) -> Batch:
    fields = (source, truth, vectors, *form.constants, np.ones(()))
    return Batch(*(torch.tensor(field)[None] for field in fields))


def transformed(pixels: Tensor, matrices: Tensor) -> Tensor:
    return (pixels[..., None] * matrices[:, None, None]).sum(3)


def to_rgb(codes: Tensor, batch: Batch) -> Tensor:
    return transformed(codes - batch.zero[:, None, None], batch.to_rgb)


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
    return past.clamp(0, 1), has_past[..., None]


class View(NamedTuple):
    proxy: Tensor
    past: Tensor
    has_past: Tensor
    features: Tensor


def look(batch: Batch, history: Tensor) -> View:
    """The lanes of noise and conditioning are left at zero: the adapter does not read them."""
    proxy = to_rgb(filter_chroma(batch.source.float(), batch.taps), batch).clamp(0, 1).half().float()
    past, has_past = sample_past(history, batch.vectors)
    past = torch.where(has_past, past.half().float(), proxy)
    zeros = torch.zeros_like(proxy)
    lanes = [zeros, zeros[..., :1] + 1, (proxy - 0.5) / 8, (past - 0.5) / 8, zeros, zeros]
    return View(proxy, past, has_past, torch.cat(lanes, 3))


def unclamped(head: Tensor, view: View) -> Tensor:
    return view.proxy + head[..., :3] / 4


def overshoot(head: Tensor, view: View) -> Tensor:
    """The mean square of what `compose` clamps away, for each picture."""
    colours = unclamped(head, view)
    return (colours - colours.clamp(0, 1)).square().mean((1, 2, 3))


def compose(head: Tensor, view: View, batch: Batch) -> tuple[Tensor, Tensor]:
    """The next history, and the result's codes before they are rounded."""
    # No leak: some noise on black 4:2:0 cannot be cancelled, and would drive the head down without end.
    neural = unclamped(head, view).clamp(0, 1)
    neural = neural + head[..., 3:].sigmoid() * view.has_past * (view.past - neural)
    change = filter_chroma(transformed(neural - view.proxy, batch.to_codes), batch.inverse_taps)
    quads = change[..., 1:].unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
    is_subsampled = (batch.taps[:, 0, 1] < 1).view(-1, 1, 1, 1, 1, 1)
    chroma = torch.where(is_subsampled, quads[:, :, :1, :, :1], quads).flatten(3, 4).flatten(1, 2)
    return neural, batch.source + torch.cat([change[..., :1], chroma], 3)
