"""Trains the denoiser, and writes it as a model directory. docs/model-card.md has the recipe."""

import argparse
import itertools
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import frames
import numpy as np
import records
import torch
from damage import KINDS
from frames import Batch
from loss import judge
from network import Network
from parameters import Optimiser, Parameters
from streams import CROP, Clips, Sample, follow
from torch import Tensor

STREAMS_PER_PICTURE = 32  # so that successive batches have little in common
WARM_UP_STEPS = 200
REPORT_SECONDS = 20


class Trainer:
    """A step reads and writes fixed tensors, so that a GPU can replay it as one graph."""

    def __init__(self, example: list[Sample], device: torch.device) -> None:
        self.on_gpu = device.type == "cuda"
        self.parameters = Parameters(device)
        self.optimiser = Optimiser(self.parameters)
        self.network = Network(compiled=self.on_gpu)
        self.look = torch.compile(frames.look, dynamic=False) if self.on_gpu else frames.look
        self.judge = torch.compile(judge, dynamic=False) if self.on_gpu else judge
        self.staged = [torch.from_numpy(np.stack(field)) for field in zip(*example, strict=True)]
        self.staged = [field.pin_memory() if self.on_gpu else field for field in self.staged]
        self.batch = Batch(*(field.to(device, copy=True) for field in self.staged))
        self.history = torch.zeros(len(example), CROP, CROP, 3, device=device)
        self.psnr = torch.zeros(len(example), device=device)
        self.worst_penalty = torch.zeros((), device=device)
        self.paces = torch.zeros(2, device=device)
        self.run = self.recorded() if self.on_gpu else self.step

    def step(self) -> None:
        view = self.look(self.batch, self.history)
        weights = self.parameters.weights(torch.bfloat16 if self.on_gpu else torch.float32)
        head, penalty = self.network(view.features, weights)
        loss, psnr, history = self.judge(head, view, self.batch)
        (gradient,) = torch.autograd.grad(loss + 0.1 * penalty, self.parameters.values)
        self.optimiser.step(gradient, self.paces)
        self.history.copy_(history)
        self.psnr.copy_(psnr)
        self.worst_penalty.copy_(self.worst_penalty.maximum(penalty.detach()))

    def recorded(self) -> Callable[[], None]:
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(2):  # these compile, and at a pace of 0 change no weight
                self.step()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        replay: Callable[[], None] = graph.replay
        return replay

    def learn(self, samples: list[Sample], history: Tensor, paces: tuple[float, float]) -> None:
        """Starts a step, while the one before may still run. It replaces `history`."""
        for staged, field in zip(self.staged, zip(*samples, strict=True), strict=True):
            np.stack(field, out=staged.numpy())
        self.paces.copy_(torch.tensor(paces))
        for field, staged in zip(self.batch, self.staged, strict=True):
            field.copy_(staged)
        self.history.copy_(history)
        self.run()
        history.copy_(self.history)

    def save(self, directory: Path) -> None:
        records.export(self.parameters.weights(torch.float32), directory)
        torch.save(self.parameters.values.detach().cpu(), directory / "checkpoint.tmp")
        (directory / "checkpoint.tmp").replace(directory / "checkpoint.pt")


def schedule(step: int, progress: float, pace: float) -> tuple[float, float]:
    """The matrices stop first, so that the rest can adapt to how they were rounded."""
    pace *= min(step / WARM_UP_STEPS, 1)
    return pace * max(1 - progress / 0.97, 0), pace * (1 - progress)


def report(heading: str, scores: list[tuple[tuple[int, ...], Tensor]]) -> None:
    kinds = np.concatenate([kinds for kinds, _ in scores])
    psnr = torch.cat([psnr for _, psnr in scores]).cpu().numpy()
    means = [f"{KINDS[kind].make.__name__} {psnr[kinds == kind].mean():.2f}" for kind in np.unique(kinds)]
    print(f"{heading}; dB:", ", ".join(means), flush=True)


def train(options: argparse.Namespace, clips: Clips) -> None:
    torch.manual_seed(options.seed)
    torch.set_num_threads(2)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    random = np.random.default_rng(options.seed)
    trainer = Trainer([next(follow(clips, random))[1] for _ in range(options.batch)], device)
    if options.start_from and options.start_from.suffix == ".bin":
        trainer.parameters.adopt(records.unpack(options.start_from.read_bytes()))
    elif options.start_from:
        trainer.parameters.values.data.copy_(torch.load(options.start_from, weights_only=True))
    groups: Iterator[tuple[list[Iterator[tuple[int, Sample]]], Tensor]] = itertools.cycle(
        ([follow(clips, random) for _ in range(options.batch)], torch.zeros_like(trainer.history))
        for _ in range(STREAMS_PER_PICTURE)
    )
    start, reported, scores = time.monotonic(), 0.0, []
    for step, (streams, history) in enumerate(groups, 1):
        seconds = time.monotonic() - start
        progress = min(seconds / options.seconds, 1)
        kinds, samples = zip(*map(next, streams), strict=True)
        trainer.learn(list(samples), history, schedule(step, progress, options.pace))
        scores.append((kinds, trainer.psnr.clone()))
        if progress == 1 or seconds > reported + REPORT_SECONDS:
            penalty = f"penalty up to {trainer.worst_penalty.item():.2g}"
            report(f"{seconds:4.0f} s, {step} steps, {clips.ordered} clips, {penalty}", scores)
            trainer.worst_penalty.zero_()
            trainer.save(options.output)
            reported, scores = seconds, []
        if progress == 1:
            return


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("output", type=Path, help="the model directory to write")
    parser.add_argument("data", type=Path, nargs="+", help="clean photographs and videos, or folders of them")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where nrfilter was built")
    parser.add_argument("--seconds", type=float, default=600, help="how long to train")
    parser.add_argument("--start-from", type=Path, help="models/denoise-2.bin, or an earlier checkpoint.pt")
    parser.add_argument("--pace", type=float, default=1, help="scales the learning rates")
    parser.add_argument("--batch", type=int, default=16, help="crops in a step")
    parser.add_argument(
        "--workers", type=int, default=max((os.cpu_count() or 1) - 2, 1), help="processes that make clips"
    )
    half_of_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**31
    parser.add_argument("--memory", type=float, default=half_of_memory, help="GiB of clips to draw from")
    parser.add_argument("--seed", type=int, default=1, help="of the first weights and of the clips")
    options = parser.parse_args()
    found = [file for path in options.data for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    files = [file for file in found if not file.is_dir() and not file.name.startswith(".")]
    if not files or min(options.seconds, options.batch, options.workers) <= 0:
        parser.error(
            "--seconds, --batch and --workers must be above 0" if files else "the data folders are empty"
        )
    clips = Clips(files, options.build, options.seed, options.workers, options.memory * 2**30)
    try:
        train(options, clips)
    except (OSError, RuntimeError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    finally:
        clips.close()


if __name__ == "__main__":
    main()
