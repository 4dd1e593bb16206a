"""Quick checks of the training's own rules, which need no GPU and no data."""

import sys

import frames
import numpy as np
import records
import torch
from loss import judge
from parameters import Parameters
from video import BT601, Format, to_bytes

SIDE = 16


def starts_from_the_builtin_weights() -> bool:
    weights = records.unpack(records.BUILTIN.read_bytes())
    parameters = Parameters(torch.device("cpu"))
    parameters.adopt(weights)
    return all(
        torch.allclose(value, weights[block][name], rtol=1e-5, atol=1e-6)
        for block, parts in parameters.weights(torch.float32).items()
        for name, value in parts.items()
    )


def pulls_back_a_head_that_is_far_below_black() -> bool:
    form = Format(BT601)
    black = np.broadcast_to(form.zero, (SIDE, SIDE, 3))
    noisy = to_bytes(black + np.random.default_rng(1).normal(0, 10, black.shape))
    vectors = np.full((SIDE, SIDE, 2), frames.NO_PAST, np.int16)
    batch = frames.batch_of_one(noisy, to_bytes(black), vectors, form)
    head = torch.full((1, SIDE, SIDE, 4), -2.0, requires_grad=True)
    loss, _, _ = judge(head, frames.look(batch, torch.zeros(1, SIDE, SIDE, 3)), batch)
    (gradient,) = torch.autograd.grad(loss, head)
    return bool((gradient[..., :3] < 0).all())


if __name__ == "__main__":
    checks = (starts_from_the_builtin_weights, pulls_back_a_head_that_is_far_below_black)
    sys.exit(", ".join(f"failed: {check.__name__}" for check in checks if not check()) or None)
