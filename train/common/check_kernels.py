"""Holds the fused kernels to the definition, on a GPU or, with TRITON_INTERPRET=1, slowly on a CPU."""

import sys

import torch

from .fused import FusedNetwork
from .network import DECODER, ENCODER, Block, Network
from .parameters import Parameters
from .recipe import Design

# Of an error's length to the value's. A sum in another order takes some values to the next E4M3 code.
# In bfloat16 so many do that a fault could hide among them, so the check is in floats.
TOLERANCE = 0.02


def outputs_and_gradients(network: Network, raw: torch.Tensor, block: Block, phase: int) -> Block:
    inputs = {name: tensor.detach().requires_grad_() for name, tensor in {"raw": raw, **block}.items()}
    out, excess = network.block(inputs["raw"], inputs, phase)
    out = network.scaled(out, inputs["attn_scale"] + 1)
    pull = torch.randn(out.shape, generator=torch.Generator().manual_seed(1)).to(out.device)
    cost = (out * pull).sum() + excess.float().square().sum()
    gradients = torch.autograd.grad(cost, list(inputs.values()))
    return {"out": out, "excess": excess, **dict(zip(inputs, gradients, strict=True))}


def main() -> None:
    on_gpu = torch.cuda.is_available()
    device = torch.device("cuda" if on_gpu else "cpu")
    torch.manual_seed(1)
    weights, failed = Parameters(Design(len(ENCODER), ()), device).weights(torch.float32), False
    for phase, (_, number) in enumerate(DECODER):
        block = weights[number]
        size = (8, 64, 72) if on_gpu else (1, 8, 16)
        raw = 3 * torch.randn(*size, len(block["proj"]), device=device)
        raw = Network().rounded(raw) if phase else raw
        wanted = outputs_and_gradients(Network(), raw, block, (3 - phase) % 4)
        got = outputs_and_gradients(FusedNetwork(), raw, block, (3 - phase) % 4)
        errors = {name: ((got[name] - value).norm() / value.norm()).item() for name, value in wanted.items()}
        print(f"{raw.shape[3]} channels:", ", ".join(f"{name} {error:.4f}" for name, error in errors.items()))
        failed |= not all(error < TOLERANCE for error in errors.values())
    sys.exit("the kernels differ from the definition" if failed else None)


if __name__ == "__main__":
    main()
