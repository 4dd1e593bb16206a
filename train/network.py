"""The live blocks of the built-in model, with the network's E4M3 roundings imitated.

Tensors are [picture][y][x][channel]. Sums and halves are left to PyTorch: their roundings are far finer.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

Block = dict[str, Tensor]
Weights = dict[int, Block]

PRE, POST = 0, 30
# The live blocks of the 31-block topology, by level. All below them is zero.
ENCODER = ((1, 2), (3, 4), (5, 6))
DECODER = ((28, 29), (26, 27), (24, 25))
HEAD_CHANNELS, HIDDEN, SIDE, TOKENS = 32, 128, 8, 64
# How far a window grid starts to the left of the tensor and above it, by phase.
SHIFTS = ((0, 0), (4, 4), (4, 0), (0, 4))
LARGEST_E4M3 = 448.0
LARGEST_RMS = 3.0


def nearest_e4m3(x: Tensor) -> Tensor:
    """Adding 1.5 * 2^20 times a value's power of two pushes all but three bits out of an f32."""
    x = x.float().clamp(-LARGEST_E4M3, LARGEST_E4M3)
    power = (x.view(torch.int32) & 0x7F800000).view(torch.float32).clamp(min=2.0**-6)
    large = power * (1.5 * 2.0**20)
    return (x + large) - large


def rounded(x: Tensor) -> Tensor:
    """Its gradient is Q(x) / x. With a gradient of 1, activations grow until training diverges."""
    fixed = x.detach().float()
    nearest = nearest_e4m3(fixed)
    slope = torch.where(fixed.abs() > 2.0**-9, nearest / fixed, 1.0) * (fixed.abs() <= LARGEST_E4M3)
    return (nearest + (x - fixed) * slope.bfloat16()).to(x.dtype)


def activation(x: Tensor) -> Tensor:
    bounded = x.float().clamp(-4, 4)
    gate = bounded * (0.447265625 - 0.055908203125 * bounded.abs()) + 0.89453125
    return rounded(x * gate).to(x.dtype)


def window_exp(score: Tensor) -> Tensor:
    """The network's exponential: powers of two, joined by straight lines."""
    exponent = (score * 1.4375 - 5.375).clamp(-14, 3.21875)
    whole = exponent.detach().floor()
    return whole.exp2() * (1 + exponent - whole)


def unit(v: Tensor) -> Tensor:
    v = v.float()
    return v * (v.square().sum(-1, keepdim=True) + 1e-6).rsqrt()


def feed_forward(raw: Tensor, block: Block) -> Tensor:
    experts, channels, _ = block["w1"].shape
    hidden = activation(rounded(raw) @ block["w1"].transpose(0, 1).reshape(channels, -1))
    residual = raw * block["ffn_scale"]
    if experts == 1:
        return (hidden @ block["w2"][0] + residual).to(raw.dtype)
    # The experts' second matrices, as one block-diagonal matrix.
    diagonal = torch.eye(experts, dtype=raw.dtype, device=raw.device)[:, None, :, None]
    z = rounded(hidden @ (block["w2"][:, :, None] * diagonal).reshape(-1, channels))
    return rounded(z @ block["w3"] + residual).to(raw.dtype)


def attention(t: Tensor, block: Block) -> Tensor:
    q, k, v = t.unflatten(2, (-1, 3, HEAD_CHANNELS)).permute(3, 0, 2, 1, 4).unbind(0)
    q = rounded(unit(q) * block["temperature"][:, None, None]).to(t.dtype)
    k = rounded(unit(k)).to(t.dtype)
    e = window_exp(q @ k.transpose(2, 3) + block["prior"])
    shares = rounded(e / e.sum(-1, keepdim=True)).to(t.dtype)
    return rounded(shares @ rounded(v)).transpose(1, 2).flatten(2)


def window_block(raw: Tensor, inside: Tensor, block: Block) -> tuple[Tensor, Tensor]:
    """On [window][token][channel]. Also gives a penalty for values that head out of E4M3's range."""
    y = feed_forward(raw, block)
    out = attention(rounded(y) @ block["qkv"] * inside, block) @ block["proj"] + y * block["attn_scale"]
    excess = ((out.square().mean(-1) + 1e-6).sqrt() - LARGEST_RMS).relu()
    return out.to(raw.dtype), excess.square().mean()


def to_windows(x: Tensor, phase: int) -> Tensor:
    left, top = SHIFTS[phase]
    padding = (0, 0, left, -(x.shape[2] + left) % SIDE, top, -(x.shape[1] + top) % SIDE)
    x = functional.pad(x, padding) if any(padding) else x
    return x.unflatten(2, (-1, SIDE)).unflatten(1, (-1, SIDE)).transpose(2, 3).reshape(-1, TOKENS, x.shape[3])


def from_windows(windows: Tensor, shape: torch.Size, phase: int) -> Tensor:
    left, top = SHIFTS[phase]
    count, height, width, channels = shape
    rows = (height + top + SIDE - 1) // SIDE
    x = windows.reshape(count, rows, -1, SIDE, SIDE, channels).transpose(2, 3)
    x = x.reshape(count, rows * SIDE, -1, channels)
    return x[:, top : top + height, left : left + width]


def pool(x: Tensor) -> Tensor:
    return x.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).mean((2, 4))


def merge(skip: Tensor, skip_scale: Tensor, lower: Tensor) -> Tensor:
    scaled = (skip * skip_scale.to(skip.dtype)).unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
    return (scaled + lower[:, :, None, :, None]).reshape(skip.shape)


class Network:
    """Maps features to the head, on fields whose sides are multiples of 64."""

    def __init__(self, *, compiled: bool) -> None:
        self.compiled = compiled
        self.block: Callable[[Tensor, Tensor, Block], tuple[Tensor, Tensor]] = window_block
        self.round_flat: Callable[[Tensor], Tensor] = rounded
        if compiled:
            # One block of each width compiles in a fraction of the time that the whole graph takes.
            self.block = torch.compile(window_block, dynamic=False)
            self.round_flat = torch.compile(rounded, dynamic=True)

    def round(self, x: Tensor) -> Tensor:
        return self.round_flat(x.flatten()).view(x.shape)

    def run_block(self, raw: Tensor, block: Block, phase: int, penalties: list[Tensor]) -> Tensor:
        windows = to_windows(raw, phase)
        inside = to_windows(torch.ones_like(raw[..., :1]), phase)
        if self.compiled:
            torch._dynamo.maybe_mark_dynamic(windows, 0)
            torch._dynamo.maybe_mark_dynamic(inside, 0)
        out, penalty = self.block(windows, inside, block)
        penalties.append(penalty)
        return from_windows(out, raw.shape, phase)

    def __call__(self, features: Tensor, weights: Weights) -> tuple[Tensor, Tensor]:
        """The head, and the sum of the blocks' penalties. It computes in the type of the matrices."""
        penalties: list[Tensor] = []
        pre, post = weights[PRE], weights[POST]
        dtype = pre["w1"].dtype
        out = self.run_block((features @ pre["adapter"]).to(dtype), pre, 0, penalties)
        outer_skip, skips = self.round(out), []
        x = self.round(pool(out))
        for first, last in ENCODER:
            x = self.round(self.run_block(x, weights[first], 0, penalties))
            out = self.run_block(x, weights[last], 1, penalties)
            skips.append(self.round(out))
            if "down" in weights[last]:
                x = self.round(self.round(pool(out)) @ weights[last]["down"])
        for first, last in reversed(DECODER):
            skip, entry = skips.pop(), weights[first]
            if "up" in entry:
                x = merge(skip, entry["skip_scale"], x @ entry["up"])
            else:
                x = skip * entry["skip_scale"].to(dtype)
            x = self.round(self.run_block(self.round(x) if skips else x, entry, 2, penalties))
            x = self.round(self.run_block(x, weights[last], 3, penalties))
        raw = merge(outer_skip, post["skip_scale"], x * post["up_scale"].to(dtype))
        head = self.run_block(raw, post, 1, penalties).float() @ post["head"]
        return head, torch.stack(penalties).sum()
