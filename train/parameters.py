"""What is trained: one flat vector, the weights that it stands for, and the optimiser."""

import math

import torch
from network import SIDE, TOKENS, Weights, nearest_e4m3
from records import CHANNELS, MATRICES, Shape, live_parts
from torch import Tensor

MUON_RATE, MUON_DECAY, ADAM_RATE = 2e-3, 0.04, 6.7e-4
# Adam moves every value at one pace, so a part that must travel further is stored divided by its gain.
GAINS = {"prior": 3.0, "offsets": 8.0, "temperature": 6.0}
# A matrix starts at this over the root of its inputs.
SPREADS = {"w1": 0.7, "w2": 0.3, "w3": 0.7, "proj": 0.3, "up": 0.5, "down": 0.7}
OFFSETS = 2 * SIDE - 1
OPPONENT_COLOURS = torch.tensor([[0.33, 0.33, 0.33], [0.7, 0.0, -0.7], [0.4, -0.8, 0.4]])


def adapter_basis() -> Tensor:
    """The lanes that the adapter may read: the constant, the picture, and how it differs from the past."""
    basis = torch.zeros(16, 7)
    basis[3, 0] = 2
    basis[4:7, 1:4] = 64 * OPPONENT_COLOURS.T
    basis[4:7, 4:7] = 192 * OPPONENT_COLOURS.T
    basis[7:10, 4:7] = -192 * OPPONENT_COLOURS.T
    return basis


def first_adapter() -> Tensor:
    """E4M3 is finest near zero, so each channel starts with one quantity, and crosses zero at its own level."""
    adapter = 0.02 * torch.randn(7, 32)
    quantities = torch.tensor([1] * 12 + [2, 3] * 4 + [4] * 6 + [5, 6] * 3)
    adapter[quantities, torch.arange(32)] = (0.4 + 0.3 * torch.rand(32)) * torch.randn(32).sign()
    adapter[0, :12] = adapter[1, :12] * torch.linspace(-1.6, 1.6, 12)
    return adapter


def first_value(name: str, shape: Shape) -> Tensor:
    if name == "qkv":
        return torch.nn.init.orthogonal_(torch.empty(shape), gain=1.2)
    if name in SPREADS:
        return torch.randn(shape) * SPREADS[name] / math.sqrt(shape[-2])
    if name == "offsets":
        along = (torch.arange(OFFSETS) - (SIDE - 1.0)).square()
        distance = (along[:, None] + along).sqrt().flatten()
        return (2.5 - distance * (0.8 + 1.2 * torch.rand(shape[0], 1))).clamp(min=-4)
    if name == "adapter":
        return first_adapter()
    if name == "head":
        return 0.003 * torch.randn(shape)
    return torch.full(
        shape, {"prior": 0.0, "temperature": 2.0, "skip_scale": 0.7, "up_scale": 0.7}.get(name, 1.0)
    )


class Parameters:
    """`values` holds the matrices first, so that one operation rounds them all."""

    def __init__(self, device: torch.device) -> None:
        parts = [(b, name, (7, 32) if name == "adapter" else shape) for b, name, shape in live_parts()]
        # A prior is the sum of a table of its own and of one by the offset between query and key.
        parts += [(b, "offsets", (shape[0], OFFSETS**2)) for b, name, shape in parts if name == "prior"]
        self.matrices = [part for part in parts if part[1] in MATRICES]
        self.vectors = [part for part in parts if part[1] not in MATRICES]
        self.matrix_size = sum(math.prod(shape) for _, _, shape in self.matrices)
        parts = self.matrices + self.vectors
        self.gains = self.per_value([GAINS.get(name, 1.0) for _, name, _ in parts], device)
        is_residual = [name in ("ffn_scale", "attn_scale") for _, name, _ in parts]
        self.limits = self.per_value([1.0 if flag else 8.0 for flag in is_residual], device)
        first = torch.cat([first_value(name, shape).flatten() for _, name, shape in parts])
        self.values = (first.to(device) / self.gains).requires_grad_()
        self.basis = adapter_basis().to(device)
        self.head_gains = torch.tensor([0.25, 0.25, 0.25, 2.0], device=device)
        y, x = torch.arange(TOKENS) // SIDE, torch.arange(TOKENS) % SIDE
        offset = (y[:, None] - y + SIDE - 1) * OFFSETS + x[:, None] - x + SIDE - 1
        self.by_offset = (torch.arange(OFFSETS**2)[:, None] == offset.flatten()).float().to(device)

    def per_value(self, per_part: list[float], device: torch.device) -> Tensor:
        sizes = torch.tensor([math.prod(shape) for _, _, shape in self.matrices + self.vectors])
        return torch.tensor(per_part).repeat_interleave(sizes).to(device)

    def weights(self, dtype: torch.dtype) -> Weights:
        """With the matrices rounded to E4M3, and held in `dtype`."""
        matrices, vectors = (self.values * self.gains).tensor_split([self.matrix_size])
        matrices = (matrices + (nearest_e4m3(matrices.detach()) - matrices.detach())).to(dtype)
        weights: Weights = {block: {} for block in CHANNELS}
        for flat, parts in ((matrices, self.matrices), (vectors, self.vectors)):
            pieces = flat.split([math.prod(shape) for _, _, shape in parts])
            for (block, name, shape), piece in zip(parts, pieces, strict=True):
                weights[block][name] = piece.view(shape).clone()
        for part in weights.values():
            part["prior"] = part["prior"] + (part.pop("offsets") @ self.by_offset).view(-1, TOKENS, TOKENS)
            if "adapter" in part:
                adapter = self.basis @ part["adapter"]
                part["adapter"] = adapter + (adapter.half().float() - adapter).detach()
            if "head" in part:
                part["head"] = part["head"] * self.head_gains
        return weights

    def adopt(self, weights: Weights) -> None:
        """The inverse of `weights`. The priors go whole into their own tables."""
        pieces = []
        for block, name, shape in self.matrices + self.vectors:
            piece = torch.zeros(shape) if name == "offsets" else weights[block][name]
            if name == "adapter":
                piece = (adapter_basis().double().pinverse() @ piece.double()).float()
            pieces.append((piece / self.head_gains.cpu() if name == "head" else piece).flatten())
        self.values.data.copy_(torch.cat(pieces) / self.gains.cpu())


def orthogonalised(matrices: Tensor) -> Tensor:
    """Muon's Newton-Schulz steps (Jordan et al., 2024), on matrices that are no taller than wide."""
    x = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.transpose(1, 2)
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Optimiser:
    """Muon for the matrices and Adam for the rest. All state is in tensors, as a CUDA graph needs."""

    STACKED = (128, 384)  # every matrix is padded to this, so that all are orthogonalised at once

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        device = parameters.values.device
        places, scales, self.count = [], [], 0
        for _, _, shape in parameters.matrices:
            inputs, outputs = shape[-2:]
            k, n = torch.meshgrid(torch.arange(inputs), torch.arange(outputs), indexing="ij")
            place = k * self.STACKED[1] + n if inputs <= outputs else n * self.STACKED[1] + k
            for _ in range(math.prod(shape[:-2])):
                places.append(place.flatten() + self.count * math.prod(self.STACKED))
                scales.append(torch.full((inputs * outputs,), math.sqrt(max(1, outputs / inputs))))
                self.count += 1
        self.places, self.scales = torch.cat(places).to(device), torch.cat(scales).to(device)
        self.mean = torch.zeros_like(parameters.values)
        self.variance = torch.zeros_like(parameters.values[parameters.matrix_size :].detach())
        self.steps = torch.zeros((), device=device)
        self.usual_norm = torch.full((), 100.0, device=device)

    def clipped(self, gradient: Tensor) -> Tensor:
        gradient = gradient.nan_to_num(0, 0, 0)
        norm = gradient.norm() + 1e-12
        allowed = torch.minimum(norm, 1.5 * self.usual_norm)
        self.usual_norm.lerp_(allowed, 0.02)
        return gradient * (allowed / norm)

    def step(self, gradient: Tensor, paces: Tensor) -> None:
        """`paces` scales the rates of Muon and of Adam."""
        values, split = self.parameters.values.detach(), self.parameters.matrix_size
        gradient = self.clipped(gradient)
        self.steps += 1
        self.mean.lerp_(gradient, 0.05)
        ahead = gradient.lerp(self.mean, 0.95)
        stack = ahead.new_zeros(self.count, *self.STACKED)
        stack.view(-1).scatter_(0, self.places, ahead[:split])
        direction = orthogonalised(stack).flatten()[self.places] * self.scales
        values[:split] -= MUON_RATE * paces[0] * (direction + MUON_DECAY * values[:split])
        self.variance.lerp_(gradient[split:].square(), 0.01)
        spread = (self.variance / (1 - 0.99**self.steps)).sqrt() + 1e-10
        values[split:] -= ADAM_RATE * paces[1] * ahead[split:] / spread
        values.clamp_(-self.parameters.limits, self.parameters.limits)
