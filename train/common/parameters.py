"""What is trained: one flat vector, and the weights that it stands for."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .network import HEAD_CHANNELS, POST, PRE, SIDE, TOKENS, Weights, nearest_e4m3
from .recipe import Design
from .records import MATRICES, Shape, live_parts

Part = tuple[int, str, Shape]

EXTRAS = -1  # stands for a block's number, for the weights that exist only in training
# Adam moves every value at one pace, so a part that must travel further is stored divided by its gain.
GAINS = {"prior": 3.0, "offsets": 8.0, "temperature": 6.0}
HEAD_GAINS = (0.25, 0.25, 0.25, 2.0)
# A matrix starts at this over the root of its inputs.
SPREADS = {"w0": 1.0, "w1": 0.7, "w2": 0.3, "w3": 0.7, "proj": 0.3, "up": 0.5, "down": 0.7}
# With these at zero, the full-size blocks only pass on what they get.
IDLE_OUTER_BLOCKS = ((PRE, "w2"), (PRE, "proj"), (POST, "w2"), (POST, "proj"), (POST, "skip_scale"))
ALWAYS_USED = ("adapter", "up_scale", "head")  # the parts of those blocks that a halved stage trains
# Training hardly leaves those zeros, since each one's gradient is a product of the others. So they get these
# shares of their usual first values.
WAKING_SHARES = {"w2": 0.3, "proj": 0.3, "skip_scale": 0.8}
OFFSETS = 2 * SIDE - 1
OPPONENT_COLOURS = torch.tensor([[0.33, 0.33, 0.33], [0.7, 0.0, -0.7], [0.4, -0.8, 0.4]])
CONTROL_LANES = {"tone": 11, "structure": 12}
PICTURE_QUANTITIES = 7


def adapter_basis(design: Design) -> Tensor:
    """What the adapter may read: a constant, the picture, how it differs from the past, and the controls."""
    lanes = [CONTROL_LANES[control] for control in design.controls]
    basis = torch.zeros(16, PICTURE_QUANTITIES + len(lanes))
    basis[3, 0] = 2
    basis[4:7, 1:4] = 64 * OPPONENT_COLOURS.T
    basis[4:7, 4:7] = 192 * OPPONENT_COLOURS.T
    basis[7:10, 4:7] = -192 * OPPONENT_COLOURS.T
    for quantity, lane in enumerate(lanes, PICTURE_QUANTITIES):
        basis[lane, quantity], basis[3, quantity] = 1, -1  # so a control at its default adds nothing
    return basis


def first_adapter(shape: Shape) -> Tensor:
    """E4M3 is finest near zero, so each channel starts with one quantity, and crosses zero at its own level."""
    adapter = 0.02 * torch.randn(shape)
    quantities = [1] * 12 + [2, 3] * 4 + [*range(PICTURE_QUANTITIES, shape[0])] + [4, 5, 6, 4] * 3
    strengths = (0.4 + 0.3 * torch.rand(HEAD_CHANNELS)) * torch.randn(HEAD_CHANNELS).sign()
    adapter[quantities[:HEAD_CHANNELS], torch.arange(HEAD_CHANNELS)] = strengths
    adapter[0, :12] = strengths[:12] * torch.linspace(-1.6, 1.9, 12)
    adapter[0, 12:20] = strengths[12:20] * torch.tensor([0, 0, -0.5, -0.3, 0.5, 0.3, -0.2, 0.1])
    return adapter


def first_value(block: int, name: str, shape: Shape) -> Tensor:
    if block == EXTRAS:
        return 0.02 * torch.randn(shape)
    if name == "qkv":
        return torch.nn.init.orthogonal_(torch.empty(shape), gain=1.2)
    if name in SPREADS:
        return torch.randn(shape) * SPREADS[name] / math.sqrt(shape[-2])
    if name == "offsets":
        along = (torch.arange(OFFSETS) - (SIDE - 1.0)).square()
        distance = (along[:, None] + along).sqrt().flatten()
        return (2.5 - distance * (0.8 + 1.2 * torch.rand(shape[0], 1))).clamp(min=-4)
    if name == "adapter":
        return first_adapter(shape)
    if name == "head":
        return 0.003 * torch.randn(shape)
    return torch.full(
        shape, {"prior": 0.0, "temperature": 2.0, "skip_scale": 0.7, "up_scale": 0.7}.get(name, 1.0)
    )


def size_of(parts: list[Part]) -> int:
    return sum(math.prod(shape) for _, _, shape in parts)


def replaced(x: Tensor, value: Tensor) -> Tensor:
    """Has the value given, and the gradient of x."""
    return x + (value - x).detach()


class Groups(NamedTuple):
    """The parts in the flat vector's order. Those that are treated alike lie together, to share operations."""

    matrices: list[Part]
    scales: list[Part]
    priors: list[Part]
    offsets: list[Part]  # a prior is the sum of a table of its own and of one by the offset from query to key
    others: list[Part]


def grouped(design: Design, quantities: int) -> Groups:
    groups = Groups([], [], [], [], [])
    for block, name, shape in live_parts(design.levels):
        if name in MATRICES:
            groups.matrices.append((block, name, shape))
        elif name.endswith("_scale"):
            groups.scales.append((block, name, shape))
        elif name == "prior":
            groups.priors.append((block, name, shape))
            groups.offsets.append((block, "offsets", (shape[0], OFFSETS**2)))
        else:
            groups.others.append((block, name, (quantities, HEAD_CHANNELS) if name == "adapter" else shape))
    groups.others.extend((EXTRAS, name, shape) for name, shape in design.extras)
    return groups


class Parameters:
    def __init__(self, design: Design, device: torch.device) -> None:
        self.design = design
        self.basis = adapter_basis(design).to(device)
        self.groups = grouped(design, self.basis.shape[1])
        self.parts = [part for group in self.groups for part in group]
        self.matrix_size = size_of(self.groups.matrices)
        self.gains = self.per_value([GAINS.get(name, 1.0) for _, name, _ in self.parts], device)
        is_residual = [name in ("ffn_scale", "attn_scale") for _, name, _ in self.parts]
        self.limits = self.per_value([1.0 if flag else 8.0 for flag in is_residual], device)
        idle = IDLE_OUTER_BLOCKS if design.starts_halved else ()
        first = torch.cat([first_value(*part).flatten() * (part[:2] not in idle) for part in self.parts])
        self.values = (first.to(device) / self.gains).requires_grad_()
        self.head_gains = torch.tensor(HEAD_GAINS, device=device)
        y, x = torch.arange(TOKENS) // SIDE, torch.arange(TOKENS) % SIDE
        offset = (y[:, None] - y + SIDE - 1) * OFFSETS + x[:, None] - x + SIDE - 1
        self.by_offset = (torch.arange(OFFSETS**2)[:, None] == offset.flatten()).float().to(device)

    def wake_outer_blocks(self) -> None:
        """If they are idle."""
        pieces = zip(self.parts, self.pieces(self.values.data, self.parts), strict=True)
        outer = [(part, piece) for part, piece in pieces if part[:2] in IDLE_OUTER_BLOCKS]
        if not any(piece.any() for _, piece in outer):
            for part, piece in outer:
                piece.copy_(WAKING_SHARES[part[1]] * first_value(*part))

    def paces(self) -> Tensor:
        """What scales each value's rate."""
        is_late = [block in (PRE, POST) and name not in ALWAYS_USED for block, name, _ in self.parts]
        paces = [self.design.outer_pace if flag else 1.0 for flag in is_late]
        return self.per_value(paces, self.gains.device)

    def per_value(self, per_part: list[float], device: torch.device) -> Tensor:
        sizes = torch.tensor([math.prod(shape) for _, _, shape in self.parts])
        return torch.tensor(per_part).repeat_interleave(sizes).to(device)

    @staticmethod
    def pieces(flat: Tensor, parts: list[Part]) -> list[Tensor]:
        pieces = flat.split([math.prod(shape) for _, _, shape in parts])
        return [piece.view(shape) for piece, (_, _, shape) in zip(pieces, parts, strict=True)]

    def weights(self, dtype: torch.dtype, rounded_from: Tensor | float = 0) -> Weights:
        """With the matrices rounded to E4M3 and the scales to bfloat16, and both held in `dtype`.

        Training leaves the values below `rounded_from` unrounded, since each flip of a rounding is noise.
        """
        groups = self.groups
        matrices, scales, priors, offsets, others = (self.values * self.gains).split([*map(size_of, groups)])
        fixed = matrices.detach()
        rounded = torch.where(fixed.abs() < rounded_from, fixed, nearest_e4m3(fixed))
        weights: Weights = {}
        for flat, parts in (
            (replaced(matrices, rounded).to(dtype), groups.matrices),
            (scales.bfloat16().to(dtype), groups.scales),
            (priors + (offsets.view(-1, OFFSETS**2) @ self.by_offset).flatten(), groups.priors),
            (others, groups.others),
        ):
            for (block, name, _), piece in zip(parts, self.pieces(flat, parts), strict=True):
                weights.setdefault(block, {})[name] = piece
        adapter = (self.basis[:, :, None] * weights[PRE]["adapter"]).sum(1)
        head = weights[POST]["head"] * self.head_gains
        weights[PRE]["adapter"] = replaced(adapter, adapter.half().float())
        weights[POST]["head"] = replaced(head, head.half().float())
        return weights

    def adopt(self, weights: Weights) -> None:
        """The inverse of `weights`. A level that they lack keeps its first values, and starts with no effect."""
        values = (self.values * self.gains).detach().cpu()
        for (block, name, _), piece in zip(self.parts, self.pieces(values, self.parts), strict=True):
            if block not in weights:
                continue
            if name == "adapter":
                piece.copy_(self.basis.cpu().double().pinverse() @ weights[block][name].double())
            elif name == "head":
                piece.copy_(weights[block][name] / torch.tensor(HEAD_GAINS))
            elif name in weights[block]:
                piece.copy_(weights[block][name])
            elif name != "down":  # the offsets, and the way up from a new level
                piece.zero_()
        self.values.data.copy_(values / self.gains.cpu())
