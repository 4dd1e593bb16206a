"""The training loop and its command line, for any recipe. docs/training.md is the manual."""

import argparse
import math
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import torch

from . import checkpoint, records
from .checkpoint import Progress
from .optimiser import Optimiser, Paces
from .parameters import Parameters
from .recipe import Recipe, Stage
from .step import Stepper, score

WARM_UP_STEPS = 300
LOG_STEPS = 1000
# From a stage's `freezing` to this share, the matrices' values are rounded and frozen, from the largest to the smallest.
# E4M3 is finer for the small ones, so they can make up for the others' errors.
FROZEN, LARGE_WEIGHT = 0.98, 0.5
# While the rates hold, a mean over about this many steps is far better than the last step's weights.
AVERAGED_STEPS = 200
FULL, COMPACT = "checkpoint.npz", "compact.npz"


def paces(stage: Stage, step: int) -> Paces:
    progress = step / stage.steps
    warmth = min((step + 1) / min(WARM_UP_STEPS, stage.steps / 10), 1)
    if stage.hold == 1:
        return Paces(stage.pace * warmth, math.inf)
    fall = min((1 - progress) / (1 - stage.hold), 1) ** 1.3
    rate = stage.pace * warmth * (stage.floor + (1 - stage.floor) * fall)
    if progress < stage.freezing:
        return Paces(rate, math.inf)
    left = max(FROZEN - progress, 0) / (FROZEN - stage.freezing)
    return Paces(rate, LARGE_WEIGHT * left**2)


def schedule(recipe: Recipe, progress: Progress, options: argparse.Namespace) -> list[Stage]:
    whole, done, stages = sum(stage.steps for stage in recipe.stages), 0, list[Stage]()
    for stage in recipe.stages:
        done += stage.steps
        steps = done * (progress.steps or whole) // whole - sum(earlier.steps for earlier in stages)
        batch, side = options.batch or stage.batch, options.side or stage.side
        stages.append(stage._replace(steps=steps, batch=batch, side=side, pace=stage.pace * progress.pace))
    return stages


class Run:
    """Begins, or goes on from the checkpoint in the output directory, or else from the one named."""

    def __init__(self, recipe: Recipe, options: argparse.Namespace, device: torch.device) -> None:
        self.recipe, self.options, self.device = recipe, options, device
        self.deadline = time.monotonic() + options.seconds
        self.interrupted = threading.Event()
        self.progress = Progress(recipe.name, options.seed or 1, options.steps, options.pace or 1.0, step=0)
        torch.manual_seed(self.progress.seed)
        self.parameters = Parameters(recipe.design, device)
        self.optimiser = Optimiser(self.parameters)
        if (options.output / FULL).exists():
            self.resume(options.output / FULL)
        elif options.resume_from:
            self.resume(options.resume_from)
        elif (options.output / "manifest.json").exists():
            raise ValueError(f"{options.output} holds a model, but no checkpoint to go on from")
        elif options.start_from:
            self.parameters.adopt(records.unpack(options.start_from.read_bytes()))

    def resume(self, path: Path) -> None:
        self.progress, arrays = checkpoint.read(path)
        if self.progress.recipe != self.recipe.name:
            raise ValueError(f"{path} is a checkpoint of {self.progress.recipe}, not of {self.recipe.name}")
        for name in ("seed", "steps", "pace"):
            if getattr(self.options, name) not in (None, getattr(self.progress, name)):
                raise ValueError(f"{path} was begun with another --{name}")
        checkpoint.restore(self.optimiser, arrays)
        self.say(f"going on from {path}")

    def say(self, text: str) -> None:
        line = f"step {self.progress.step}: {text}"
        print(line, flush=True)
        self.options.output.mkdir(parents=True, exist_ok=True)
        with (self.options.output / "log.txt").open("a") as log:
            print(line, file=log)

    def must_stop(self) -> bool:
        return self.interrupted.is_set() or time.monotonic() > self.deadline

    def save(self) -> None:
        output, progress = self.options.output, self.progress._replace(signal=self.recipe.design.signal)
        checkpoint.save(output / FULL, progress, self.optimiser, compact=False)
        checkpoint.save(output / COMPACT, progress, self.optimiser, compact=True)
        records.export(self.parameters.weights(torch.float32), self.recipe.design.signal, output)

    def report(self, stage: Stage) -> None:
        cases = self.recipe.held_out(stage, self.device)
        scores = [
            "{} {:.2f} > {:.2f}".format(name, *score(self.parameters, clips, stage.is_halved))
            for name, clips in cases
        ]
        if scores:
            self.say("held out, dB before > after: " + ", ".join(scores))

    def train_stage(self, stage: Stage, first: int) -> None:
        seed = [self.progress.seed, self.progress.step]  # so that a resumed run sees new clips
        stage = stage._replace(done=self.progress.step - first)
        if not stage.is_halved:
            self.parameters.wake_outer_blocks()
        with closing(self.recipe.batches(stage, seed, self.device)) as batches:
            stepper = Stepper(self.recipe, self.optimiser, next(batches), stage.is_halved)
            self.say(f"stage {stage.name}, up to step {first + stage.steps}")
            if self.progress.step == 0:
                self.report(stage)
            logged_step, logged_time = self.progress.step, time.monotonic()
            values = self.parameters.values.detach()
            average = values.clone()
            for count, batch in enumerate(batches, 1):
                stepper.learn(batch, paces(stage, self.progress.step - first))
                if stage.hold == 1:
                    average.lerp_(values, 1 / min(count, AVERAGED_STEPS))
                self.progress = self.progress._replace(step=self.progress.step + 1)
                is_last = self.progress.step == first + stage.steps or self.must_stop()
                if is_last or self.progress.step % LOG_STEPS == 0:
                    steps = self.progress.step - logged_step
                    loss, penalty = (stepper.totals / steps).tolist()
                    if not math.isfinite(loss):
                        raise RuntimeError("the loss is not finite; go on from the last checkpoint")
                    each = (time.monotonic() - logged_time) / steps
                    self.say(f"loss {loss:.4f}, penalty {penalty:.2g}, {1000 * each:.1f} ms a step")
                    stepper.totals.zero_()
                    logged_step, logged_time = self.progress.step, time.monotonic()
                if is_last or self.progress.step % self.options.report_every == 0:
                    if stage.hold == 1:
                        values.copy_(average)
                    self.save()
                    self.report(stage)
                if is_last:
                    return

    def train(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.interrupt)
        first = 0
        for stage in schedule(self.recipe, self.progress, self.options):
            if self.progress.step < first + stage.steps and not self.must_stop():
                self.train_stage(stage, first)
            first += stage.steps
        if self.progress.step >= first and not (self.options.output / "manifest.json").exists():
            self.save()  # --resume-from named a finished run
        self.say(
            "done" if self.progress.step >= first else f"paused; the same command goes on to step {first}"
        )

    def interrupt(self, number: int, _: object) -> None:
        """The first signal stops after a checkpoint, and the second at once."""
        self.interrupted.set()
        signal.signal(number, signal.SIG_DFL)


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not kind(text) > 0:
            raise argparse.ArgumentTypeError("must be above 0")
        return kind(text)

    return number


def command_line(description: str | None) -> argparse.ArgumentParser:
    """The options of every recipe, to which it adds its own."""
    parser = argparse.ArgumentParser(description=description)
    add, count, amount = parser.add_argument, positive(int), positive(float)
    add("output", type=Path, help="gets the model, its checkpoints and the log; a run there is continued")
    add("--build", type=Path, default=Path("build"), help="where nrfilter was built")
    add("--steps", type=count, help="scale the schedule to this many steps")
    add("--seconds", type=amount, default=math.inf, help="pause after this long")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--resume-from", type=Path, metavar="CHECKPOINT", help="go on from this, if the output has none")
    start(
        "--start-from", type=Path, metavar="WEIGHTS", help="begin with a file of models/, or a model/live.bin"
    )
    add("--pace", type=amount, help="scales the learning rates (default: 1)")
    add("--seed", type=count, help="of the first weights and of the clips (default: 1)")
    add("--batch", type=count, help="crops in a step (default: the stage's)")
    add("--side", type=int, choices=range(64, 513, 64), help="of a crop (default: the stage's)")
    add("--report-every", type=count, default=10000, metavar="STEPS", help="save and score (default: 10000)")
    return parser


def main(parser: argparse.ArgumentParser, make_recipe: Callable[[argparse.Namespace], Recipe]) -> None:
    options = parser.parse_intermixed_args()
    torch.set_num_threads(min(torch.get_num_threads(), 2))
    try:
        recipe = make_recipe(options)
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if device.type == "cpu":
            print(f"{parser.prog}: PyTorch finds no GPU, so a step takes seconds", file=sys.stderr)
        Run(recipe, options, device).train()
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
