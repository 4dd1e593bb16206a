"""What training minimises."""

import frames
from frames import Batch, View
from torch import Tensor

GOOD_ENOUGH = 10 ** (-46 / 10)  # the squared error below which a picture stops pulling harder
OVERSHOOT_WEIGHT = 0.01  # beside the error; it brings clamped pixels back


def leaky_clamp(x: Tensor) -> Tensor:
    """Clamps to 0..1, but lets a little gradient through, so that a pixel can come back."""
    leak = 0.1 * (x - x.clamp(0, 1))
    return x.clamp(0, 1) + leak - leak.detach()


def judge(head: Tensor, view: View, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """The loss, each picture's PSNR, and the next history."""
    history, codes = frames.compose(head, view, batch)
    truth = frames.to_rgb(batch.truth, batch).clamp(0, 1)
    error = (leaky_clamp(frames.to_rgb(codes, batch)) - truth).square().mean((1, 2, 3))
    cost = error + GOOD_ENOUGH + OVERSHOOT_WEIGHT * frames.overshoot(head, view)
    loss = (cost.log() * batch.importance).mean()
    return loss, -10 * (error.detach() + 1e-6).log10(), history.detach()
