# mypy: disable-error-code="misc"
"""The network on the kernels of kernels.py. check_kernels.py holds it to the definition."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import kernels
from .network import HEAD_CHANNELS, LARGEST_RMS, SHIFTS, SIDE, TOKENS, Block, Network

# Programs in a launch: what an H100's 132 multiprocessors hold at once. Any number gives the same sums.
FORWARD_PROGRAMS, BACKWARD_PROGRAMS = 132 * 12, 132 * 2
SUM_TILE = 2048  # values that a program of ScaledSum takes at once


def window_layout(x: Tensor, phase: int) -> tuple[int, int, int, int, int]:
    """The number of windows, the tensor's height and width, and the grid's shift."""
    (count, height, width, _), (left, top) = x.shape, SHIFTS[phase]
    windows = count * math.ceil((height + top) / SIDE) * math.ceil((width + left) / SIDE)
    return windows, height, width, left, top


def room_for_sums(programs: int, weights: Sequence[Tensor]) -> Tensor:
    return weights[0].new_empty(programs, sum(weight.numel() for weight in weights), dtype=torch.float32)


def gradients(sums: Tensor, weights: Sequence[Tensor]) -> list[Tensor]:
    pieces = sums.sum(0).split([weight.numel() for weight in weights])
    return [piece.view_as(weight) for piece, weight in zip(pieces, weights, strict=True)]


def launch_pointwise(x: Tensor, gradient: Tensor | None, activate: bool) -> Tensor:
    out = torch.empty_like(x)
    kernels.pointwise[(math.ceil(x.numel() / 1024),)](x, gradient, out, x.numel(), activate)
    return out


class Pointwise(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, x: Tensor, activate: bool) -> Tensor:
        saved.save_for_backward(x)
        saved.activate = activate
        return launch_pointwise(x, None, activate)

    @staticmethod
    def backward(saved: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return launch_pointwise(saved.saved_tensors[0], gradient.contiguous(), saved.activate), None


class ScaledSum(torch.autograd.Function):
    """PyTorch is slow at broadcasting a scale, and at summing its gradient."""

    @staticmethod
    def forward(
        saved: Any, x: Tensor, scale: Tensor, branch: Tensor | None, rounds: bool, measures: bool
    ) -> tuple[Tensor, Tensor | None]:
        tokens, rows = x.numel() // len(scale), SUM_TILE // len(scale)
        saved.save_for_backward(x, scale, branch)
        saved.layout, saved.tiles = (tokens, len(scale), rows, rounds), math.ceil(tokens / rows)
        out, rms = torch.empty_like(x), x.new_empty(x.shape[:3], dtype=torch.float32) if measures else None
        kernels.scaled_sum[(saved.tiles,)](x, scale, branch, out, rms, *saved.layout)
        return out, rms

    @staticmethod
    def backward(saved: Any, dout: Tensor, drms: Tensor | None) -> tuple[Tensor | None, ...]:
        x, scale, branch = saved.saved_tensors
        programs = min(3 * BACKWARD_PROGRAMS, saved.tiles)
        dx, dbranch = torch.empty_like(x), None if branch is None else torch.empty_like(x)
        drms, sums = None if drms is None else drms.contiguous(), room_for_sums(programs, [scale])
        kernels.scaled_sum_back[(programs,)](
            x, scale, branch, dout.contiguous(), drms, dx, dbranch, sums, *saved.layout
        )
        return dx, *gradients(sums, [scale]), dbranch, None, None


class Attention(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, phase: int, t: Tensor, *weights: Tensor) -> Tensor:
        heads = len(weights[0])
        saved.save_for_backward(t, *weights)
        saved.layout = (*window_layout(t, phase), heads)
        mixed = t.new_empty(*t.shape[:3], heads * HEAD_CHANNELS)
        programs = min(FORWARD_PROGRAMS // heads, saved.layout[0])
        kernels.attention[programs, heads](t, *weights, None, mixed, None, *saved.layout)
        return mixed

    @staticmethod
    def backward(saved: Any, dmixed: Tensor) -> tuple[Tensor | None, ...]:
        t, *weights = saved.saved_tensors
        heads = len(weights[0])
        programs = min(BACKWARD_PROGRAMS // heads, saved.layout[0])
        dt, sums = torch.empty_like(t), room_for_sums(programs, weights)
        kernels.attention[programs, heads](t, *weights, dmixed.contiguous(), dt, sums, *saved.layout)
        return None, dt, *gradients(sums, weights)


class NarrowFeedForward(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, raw: Tensor, *weights: Tensor) -> Tensor:
        saved.save_for_backward(raw, *weights)
        saved.tiles = raw.numel() // (TOKENS * HEAD_CHANNELS)
        y = torch.empty_like(raw)
        kernels.feed_forward[(min(FORWARD_PROGRAMS, saved.tiles),)](raw, *weights, y, saved.tiles)
        return y

    @staticmethod
    def backward(saved: Any, dy: Tensor) -> tuple[Tensor, ...]:
        raw, *weights = saved.saved_tensors
        programs = min(BACKWARD_PROGRAMS, saved.tiles)
        draw, sums = torch.empty_like(raw), room_for_sums(programs, weights)
        kernels.feed_forward_back[(programs,)](raw, *weights, dy.contiguous(), draw, sums, saved.tiles)
        return draw, *gradients(sums, weights)


class NarrowAttention(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, phase: int, y: Tensor, *weights: Tensor) -> tuple[Tensor, Tensor]:
        saved.layout = window_layout(y, phase)
        out, rms = torch.empty_like(y), y.new_empty(y.shape[:3], dtype=torch.float32)
        kernels.narrow_attention[(min(FORWARD_PROGRAMS, saved.layout[0]),)](
            y, *weights, out, rms, *saved.layout
        )
        saved.save_for_backward(y, out, *weights)
        return out, rms

    @staticmethod
    def backward(saved: Any, dout: Tensor, drms: Tensor) -> tuple[Tensor | None, ...]:
        y, out, qkv, proj, scale, prior, temperature = saved.saved_tensors
        tiles, others = y.numel() // (TOKENS * HEAD_CHANNELS), (qkv, proj, scale, temperature)
        programs = min(BACKWARD_PROGRAMS, tiles)
        total, dy, middle = torch.empty_like(y), torch.empty_like(y), y.new_empty(4 * y.numel())
        prior_sums, sums = room_for_sums(programs, [prior]), room_for_sums(programs, others)
        kernels.penalty_back[(tiles,)](out, drms.contiguous(), dout.contiguous(), total)
        kernels.narrow_mix_back[(programs,)](
            y, qkv, proj, prior, temperature, total, middle, prior_sums, *saved.layout
        )
        kernels.narrow_tokens_back[(programs,)](y, qkv, scale, temperature, total, middle, dy, sums, tiles)
        dqkv, dproj, dscale, dtemperature = gradients(sums, others)
        return None, dy, dqkv, dproj, dscale, *gradients(prior_sums, [prior]), dtemperature


class FusedNetwork(Network):
    def rounded(self, x: Tensor) -> Tensor:
        return Pointwise.apply(x.contiguous(), False)

    def activation(self, x: Tensor) -> Tensor:
        return Pointwise.apply(x.contiguous(), True)

    def scaled(self, x: Tensor, scale: Tensor) -> Tensor:
        return ScaledSum.apply(x.contiguous(), scale, None, False, False)[0]

    def rounded_sum(self, x: Tensor, scale: Tensor, branch: Tensor) -> Tensor:
        return ScaledSum.apply(x.contiguous(), scale, branch.contiguous(), True, False)[0]

    def measured_sum(self, x: Tensor, scale: Tensor, branch: Tensor) -> tuple[Tensor, Tensor]:
        out, rms = ScaledSum.apply(x.contiguous(), scale, branch.contiguous(), False, True)
        return out, rms

    def attention(self, t: Tensor, block: Block, phase: int) -> Tensor:
        return Attention.apply(phase, t.contiguous(), block["prior"], block["temperature"])

    def block(self, raw: Tensor, block: Block, phase: int) -> tuple[Tensor, Tensor]:
        if raw.shape[3] > HEAD_CHANNELS:
            return super().block(raw, block, phase)
        y = NarrowFeedForward.apply(raw.contiguous(), block["w1"], block["w2"], block["ffn_scale"])
        weights = (block[name] for name in ("qkv", "proj", "attn_scale", "prior", "temperature"))
        out, rms = NarrowAttention.apply(phase, y, *weights)
        return out, (rms - LARGEST_RMS).relu()
