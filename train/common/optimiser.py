"""Muon for the matrices and Adam for the rest."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .parameters import Parameters

MUON_RATE, MUON_DECAY, ADAM_RATE = 2e-3, 0.04, 6.7e-4


class Paces(NamedTuple):
    rate: float  # scales those of Muon and of Adam
    frozen_from: float  # a matrix's values of this magnitude or more are rounded, and move no further


def orthogonalised(matrices: Tensor) -> Tensor:
    """Muon's Newton-Schulz steps (Jordan et al., 2024), on matrices that are no taller than wide."""
    x = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.transpose(1, 2)
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Stack:
    """Matrices with the same shorter side, padded to one shape, so that all are orthogonalised at once."""

    def __init__(self, matrices: list[Tensor]) -> None:
        """Each matrix holds the places of its values in the flat vector."""
        self.shape = (len(matrices), min(matrices[0].shape), max(max(matrix.shape) for matrix in matrices))
        room = torch.arange(math.prod(self.shape), device=matrices[0].device).view(self.shape)
        places, scales = [], []
        for number, matrix in enumerate(matrices):
            inputs, outputs = matrix.shape
            place = room[number, :, :outputs] if inputs <= outputs else room[number, :, :inputs].T
            places.append(place.flatten())
            scales.append(
                torch.full_like(places[-1], math.sqrt(max(1, outputs / inputs)), dtype=torch.float32)
            )
        self.sources = torch.cat([matrix.flatten() for matrix in matrices])
        self.places, self.scales = torch.cat(places), torch.cat(scales)

    def orthogonalise(self, flat: Tensor) -> None:
        stack = flat.new_zeros(self.shape)
        stack.view(-1).scatter_(0, self.places, flat[self.sources])
        flat.scatter_(0, self.sources, orthogonalised(stack).flatten()[self.places] * self.scales)


class Optimiser:
    """All state is in tensors, as a CUDA graph needs."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        values = parameters.values.detach()
        by_side: dict[int, list[Tensor]] = {}
        places = torch.arange(parameters.matrix_size, device=values.device)
        for part in parameters.pieces(places, parameters.groups.matrices):
            by_side.setdefault(min(part.shape[-2:]), []).extend(part.view(-1, *part.shape[-2:]))
        self.stacks = [Stack(matrices) for matrices in by_side.values()]
        self.paces = parameters.paces()
        self.mean = torch.zeros_like(values)
        self.variance = torch.zeros_like(values[parameters.matrix_size :])
        self.steps = values.new_zeros(())
        self.usual_norm = values.new_full((), 100.0)

    def state(self) -> dict[str, Tensor]:
        """All that a step changes."""
        return {
            "values": self.parameters.values.detach(),
            "mean": self.mean,
            "variance": self.variance,
            "steps": self.steps,
            "usual_norm": self.usual_norm,
        }

    def clipped(self, gradient: Tensor) -> Tensor:
        gradient = gradient.nan_to_num(0, 0, 0)
        norm = gradient.norm() + 1e-12
        allowed = torch.minimum(norm, 1.5 * self.usual_norm)
        self.usual_norm.lerp_(allowed, 0.02)
        return gradient * (allowed / norm)

    def step(self, gradient: Tensor, paces: Tensor) -> None:
        """`paces` holds the fields of Paces."""
        rate, frozen_from = paces
        values, split = self.parameters.values.detach(), self.parameters.matrix_size
        rates, gradient = rate * self.paces, self.clipped(gradient)
        self.steps += 1
        self.mean.lerp_(gradient, 0.05)
        ahead = gradient.lerp(self.mean, 0.95)
        is_free = values[:split].abs() < frozen_from
        ahead[:split] *= is_free
        for stack in self.stacks:
            stack.orthogonalise(ahead)
        is_free &= ahead[:split] != 0  # a block that is skipped must not decay away
        values[:split] -= MUON_RATE * rates[:split] * is_free * (ahead[:split] + MUON_DECAY * values[:split])
        self.variance.lerp_(gradient[split:].square(), 0.01)
        spread = (self.variance / (1 - 0.99**self.steps)).sqrt() + 1e-10
        values[split:] -= ADAM_RATE * rates[split:] * ahead[split:] / spread
        values.clamp_(-self.parameters.limits, self.parameters.limits)
