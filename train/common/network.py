"""The live blocks of a 31-block model, with the network's E4M3 roundings imitated.

Tensors are [picture][y][x][channel]. Sums and halves are left to PyTorch: their roundings are far finer.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

Block = dict[str, Tensor]
Weights = dict[int, Block]

PRE, POST = 0, 30
# The blocks of each level. A model uses the first few levels, and all below them is zero.
ENCODER = ((1, 2), (3, 4), (5, 6), (7, 8), (9, 10))
DECODER = ((28, 29), (26, 27), (24, 25), (22, 23), (20, 21))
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
    return (nearest + (x - fixed) * slope).to(x.dtype)


def window_exp(score: Tensor) -> Tensor:
    """The network's exponential: powers of two, joined by straight lines."""
    exponent = (score * 1.4375 - 5.375).clamp(-14, 3.21875)
    whole = exponent.detach().floor()
    return whole.exp2() * (1 + exponent - whole)


def unit(v: Tensor) -> Tensor:
    v = v.float()
    return v * (v.square().sum(-1, keepdim=True) + 1e-6).rsqrt()


def to_windows(x: Tensor, phase: int) -> Tensor:
    left, top = SHIFTS[phase]
    padding = (0, 0, left, -(x.shape[2] + left) % SIDE, top, -(x.shape[1] + top) % SIDE)
    x = functional.pad(x, padding) if any(padding) else x
    return x.unflatten(2, (-1, SIDE)).unflatten(1, (-1, SIDE)).transpose(2, 3).reshape(-1, TOKENS, x.shape[3])


def from_windows(windows: Tensor, shape: torch.Size, phase: int) -> Tensor:
    left, top = SHIFTS[phase]
    count, height, width, _ = shape
    rows = (height + top + SIDE - 1) // SIDE
    x = windows.reshape(count, rows, -1, SIDE, SIDE, windows.shape[2]).transpose(2, 3)
    return x.reshape(count, rows * SIDE, -1, windows.shape[2])[:, top : top + height, left : left + width]


def pool(x: Tensor) -> Tensor:
    return x.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).mean((2, 4))


def whole_level(x: Tensor) -> Tensor:
    """A level's sides are multiples of 4. The tokens that this adds begin as zeros, and then take part."""
    padding = (0, 0, 0, -x.shape[2] % 4, 0, -x.shape[1] % 4)
    return functional.pad(x, padding) if any(padding) else x


def cut_to(x: Tensor, height: int, width: int) -> Tensor:
    return x if x.shape[1:3] == (height, width) else x[:, :height, :width]


def thin_product(x: Tensor, matrix: Tensor) -> Tensor:
    """x @ matrix. In batches, so that the small matrix's gradient is not one long sum on one part of a GPU."""
    batches = x.reshape(SIDE * len(x), -1, x.shape[3])
    return batches.bmm(matrix.expand(len(batches), -1, -1)).view(*x.shape[:3], -1)


def block_diagonal(matrices: Tensor) -> Tensor:
    """One matrix that does the work of each expert's on its own slice."""
    experts, inputs, _ = matrices.shape
    diagonal = torch.eye(experts, dtype=matrices.dtype, device=matrices.device)[:, None, :, None]
    return (matrices[:, :, None] * diagonal).reshape(experts * inputs, -1)


class Pass(NamedTuple):
    head: Tensor
    penalty: Tensor  # for values that head out of E4M3's range
    decoded: list[Tensor]  # each level's last output, from level 0 down


class Network:
    """Maps features to the head, on fields whose sides are multiples of 64.

    This is the definition, in plain PyTorch. fused.py overrides its parts with kernels for a GPU.
    """

    def rounded(self, x: Tensor) -> Tensor:
        return rounded(x)

    def activation(self, x: Tensor) -> Tensor:
        bounded = x.float().clamp(-4, 4)
        gate = bounded * (0.447265625 - 0.055908203125 * bounded.abs()) + 0.89453125
        return rounded(x * gate).to(x.dtype)

    def attention(self, t: Tensor, block: Block, phase: int) -> Tensor:
        q, k, v = to_windows(t, phase).unflatten(2, (-1, 3, HEAD_CHANNELS)).permute(3, 0, 2, 1, 4).unbind(0)
        q = rounded(unit(q) * block["temperature"][:, None, None])
        e = window_exp(q @ rounded(unit(k)).transpose(2, 3) + block["prior"])
        mixed = rounded(rounded(e / e.sum(-1, keepdim=True)) @ rounded(v.float()))
        return from_windows(mixed.transpose(1, 2).flatten(2), t.shape, phase).to(t.dtype)

    def scaled(self, x: Tensor, scale: Tensor) -> Tensor:
        return x * scale

    def rounded_sum(self, x: Tensor, scale: Tensor, branch: Tensor) -> Tensor:
        return self.rounded(branch + x * scale)

    def measured_sum(self, x: Tensor, scale: Tensor, branch: Tensor) -> tuple[Tensor, Tensor]:
        """Also gives each token's root mean square."""
        out = torch.addcmul(branch, x, scale)
        return out, torch.linalg.vector_norm(out, dim=3) * out.shape[3] ** -0.5

    def experts(self, x: Tensor, block: Block) -> Tensor:
        """The feed-forward of a block of more than 32 channels."""
        if "w0" in block:
            hidden = self.rounded(x @ block["w0"]) @ block_diagonal(block["w1"])
        else:
            hidden = x @ block["w1"].transpose(0, 1).flatten(1)
        return self.rounded(self.activation(hidden) @ block_diagonal(block["w2"])) @ block["w3"]

    def block(self, raw: Tensor, block: Block, phase: int) -> tuple[Tensor, Tensor]:
        """The output, and by how much each token's root mean square is too large."""
        scale = block["ffn_scale"]
        if raw.shape[3] == HEAD_CHANNELS:
            y = self.activation(self.rounded(raw) @ block["w1"][0]) @ block["w2"][0] + raw * scale
            t = self.rounded(y) @ block["qkv"]
        else:  # `raw` is rounded already
            y = self.rounded_sum(raw, scale, self.experts(raw, block) if "w1" in block else 0 * raw)
            t = y @ block["qkv"]
        out, rms = self.measured_sum(y, block["attn_scale"], self.attention(t, block, phase) @ block["proj"])
        return out, (rms - LARGEST_RMS).relu()

    def descend(self, out: Tensor) -> tuple[Tensor, Tensor]:
        """The skip, and the pool."""
        return self.rounded(out), self.rounded(pool(out))

    def merge(self, skip: Tensor, skip_scale: Tensor, lower: Tensor) -> Tensor:
        scaled = self.scaled(skip, skip_scale).unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
        return (scaled + lower[:, :, None, :, None]).reshape(skip.shape)

    def __call__(self, features: Tensor, weights: Weights, is_halved: bool = False) -> Pass:
        """It computes in the type of the matrices.

        Features that are halved stand for a picture of twice their size, and skip the two full-size blocks.
        While those blocks do nothing, that picture's head is this one, with each pixel made four.
        """
        penalties: list[Tensor] = []

        def run(raw: Tensor, number: int, phase: int) -> Tensor:
            out, excess = self.block(raw, weights[number], phase)
            penalties.append(excess.float().square().mean())
            return out

        pre, post = weights[PRE], weights[POST]
        levels = sum(first in weights for first, _ in ENCODER)
        x = thin_product(features, pre["adapter"]).to(pre["w1"].dtype)
        outer_skip, x = (x, self.rounded(x)) if is_halved else self.descend(run(x, PRE, 0))
        skips, decoded = [], list[Tensor]()
        for first, last in ENCODER[:levels]:
            skip, pooled = self.descend(run(self.rounded(run(x, first, 0)), last, 1))
            skips.append(skip)
            if "down" in weights[last]:
                x = whole_level(self.rounded(pooled @ weights[last]["down"]))
        for first, last in reversed(DECODER[:levels]):
            skip, entry = skips.pop(), weights[first]
            if "up" in entry:
                x = self.merge(skip, entry["skip_scale"], x @ entry["up"])
            else:  # the fifth level's scale is the exit's, which stays at 1
                x = skip * entry.get("skip_scale", 1)
            x = self.rounded(run(self.rounded(x) if skips else x, first, 2))
            x = self.rounded(run(x, last, 3))
            if skips:
                x = cut_to(x, skips[-1].shape[1] // 2, skips[-1].shape[2] // 2)
            decoded.insert(0, x)
        x = self.scaled(x, post["up_scale"])
        out = x if is_halved else run(self.merge(outer_skip, post["skip_scale"], x), POST, 1)
        return Pass(thin_product(out.float(), post["head"]), torch.stack(penalties).sum(), decoded)
