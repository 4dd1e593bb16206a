"""One step of training, and the score of a clip."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import ParamSpec, TypeVar

import torch
from torch import Tensor

from . import frames
from .clips import STREAM_GROUPS
from .frames import Batch, Result, View
from .network import Network
from .optimiser import Optimiser, Paces
from .parameters import EXTRAS, Parameters
from .recipe import Recipe

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

PENALTY_WEIGHT = 0.1
STEPS_AHEAD = 3  # that the processor may queue for the GPU; less than clips.MARGIN


def compiled(function: Callable[Arguments, Value], device: torch.device) -> Callable[Arguments, Value]:
    return torch.compile(function, dynamic=False) if device.type == "cuda" else function


def network_for(device: torch.device) -> tuple[Network, torch.dtype]:
    if device.type != "cuda":
        return Network(), torch.float32
    from .fused import FusedNetwork  # only a PyTorch for GPUs brings Triton

    # The adapter and the head multiply halves, which TF32 holds exactly.
    torch.set_float32_matmul_precision("high")
    return FusedNetwork(), torch.bfloat16


class Stepper:
    """A step reads and writes fixed tensors, so that a GPU can replay it as one graph."""

    def __init__(self, recipe: Recipe, optimiser: Optimiser, example: Batch, is_halved: bool = False) -> None:
        def judge(
            head: Tensor, decoded: list[Tensor], extras: dict[str, Tensor], view: View, batch: Batch
        ) -> tuple[Tensor, Tensor]:
            result = Result(*frames.compose(head, view, batch), view, decoded, extras)
            loss, memory = recipe.loss(result, batch)
            return loss, torch.cat([result.history, memory], 3).detach()

        device = example.source.device
        self.optimiser, self.is_halved, self.signal = optimiser, is_halved, recipe.design.signal
        self.network, self.dtype = network_for(device)
        self.look, self.judge = compiled(frames.look, device), compiled(judge, device)
        self.batch = Batch(*(field.clone() for field in example))
        self.history = example.source.new_zeros(*example.source.shape[:3], 3 + recipe.design.memory)
        self.histories = deque(self.history.clone() for _ in range(STREAM_GROUPS))
        self.paces = torch.zeros(2, device=device)
        self.totals = torch.zeros(2, device=device)  # of the loss and the penalty
        self.queued: deque[torch.cuda.Event] = deque()
        self.graph = self.recorded() if device.type == "cuda" else None

    def step(self) -> None:
        parameters = self.optimiser.parameters
        view = self.look(self.batch, self.history, self.signal)
        weights = parameters.weights(self.dtype, rounded_from=self.paces[1])
        head, penalty, decoded = self.network(view.features, weights, self.is_halved)
        loss, history = self.judge(head, decoded, weights.get(EXTRAS, {}), view, self.batch)
        (gradient,) = torch.autograd.grad(loss + PENALTY_WEIGHT * penalty, parameters.values)
        self.optimiser.step(gradient, self.paces)
        self.history.copy_(history)
        self.totals += torch.stack([loss, penalty]).detach()

    def recorded(self) -> torch.cuda.CUDAGraph:
        before = {name: tensor.clone() for name, tensor in self.optimiser.state().items()}
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(2):  # these compile
                self.step()
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            self.step()
        for name, tensor in self.optimiser.state().items():
            tensor.copy_(before[name])
        self.totals.zero_()
        return graph

    def learn(self, batch: Batch, paces: Paces) -> None:
        """Starts a step, while those before may still run."""
        self.paces.copy_(torch.tensor(paces), non_blocking=True)
        for field, value in zip(self.batch, batch, strict=True):
            field.copy_(value)
        self.history.copy_(self.histories[0])
        if self.graph:
            self.graph.replay()
            self.queued.append(torch.cuda.current_stream().record_event())
            if len(self.queued) > STEPS_AHEAD:
                self.queued.popleft().synchronize()
        else:
            self.step()
        self.histories[0].copy_(self.history)
        self.histories.rotate(-1)


def score(parameters: Parameters, clips: Iterator[Batch], is_halved: bool = False) -> tuple[float, float]:
    """The mean PSNR of some clips in dB, as they are and after the network."""
    network, dtype = network_for(parameters.values.device)
    history, errors = None, []
    with torch.no_grad():
        weights = parameters.weights(dtype)
        for batch in clips:
            past = torch.zeros_like(batch.source) if history is None else history
            view = frames.look(batch, past, parameters.design.signal)
            history, codes, _ = frames.compose(network(view.features, weights, is_halved).head, view, batch)
            both = torch.stack([frames.error(batch.source, batch), frames.error(codes, batch)])
            errors.append(both.square().mean((2, 3, 4)))
    before, after = (-10 * (torch.stack(errors).mean(0) + 1e-10).log10()).mean(1).tolist()
    return before, after
