"""Writes the model of a checkpoint as a directory for `nrfilter --model`."""

import argparse
from pathlib import Path

import torch

from . import checkpoint, records
from .optimiser import Optimiser
from .parameters import Parameters
from .recipe import Design


def main(design: Design, unstated_signal: str | None = None) -> None:
    """The latter is for checkpoints that name no signal, where it was not the design's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("directory", type=Path, help="must not hold a model yet")
    options = parser.parse_args()
    if (options.directory / "manifest.json").exists():
        parser.exit(1, f"{parser.prog}: {options.directory} holds a model already\n")
    parameters = Parameters(design, torch.device("cpu"))
    try:
        progress, arrays = checkpoint.read(options.checkpoint)
        checkpoint.restore(Optimiser(parameters), arrays)
        signal = progress.signal or unstated_signal or design.signal
        records.export(parameters.weights(torch.float32), signal, options.directory)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
