"""The state of a run, in a NumPy archive.

A full checkpoint has all of it. A compact one, a seventh of the size, is for a repository: it has the
matrices as the network sees them, in E4M3, and lacks the momentum, which twenty steps build again.
"""

import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from .network import nearest_e4m3
from .optimiser import Optimiser
from .records import from_e4m3, to_e4m3

VERSION = 1


class Progress(NamedTuple):
    recipe: str
    seed: int
    steps: int | None  # that the schedule was scaled to
    pace: float
    step: int  # done so far
    signal: str | None = None  # that the weights last learnt with; the first checkpoints do not say


def save(path: Path, progress: Progress, optimiser: Optimiser, *, compact: bool) -> None:
    arrays = {name: tensor.cpu().numpy() for name, tensor in optimiser.state().items()}
    if compact:
        matrices, vectors = np.split(arrays.pop("values"), [optimiser.parameters.matrix_size])
        arrays["matrices"] = to_e4m3(nearest_e4m3(torch.from_numpy(matrices)).numpy())
        arrays["vectors"] = vectors
        arrays["spread"] = torch.from_numpy(arrays.pop("variance")).bfloat16().view(torch.int16).numpy()
        del arrays["mean"]
    partial = path.with_suffix(".part")
    with partial.open("wb") as file:
        header = json.dumps({"version": VERSION, **progress._asdict()})
        (np.savez_compressed if compact else np.savez)(file, header=header, **arrays)
    partial.replace(path)


def read(path: Path) -> tuple[Progress, dict[str, NDArray[Any]]]:
    """The arrays are named as in Optimiser.state."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        header = json.loads(str(arrays.pop("header")))
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path}: not a checkpoint") from error
    if (version := header.pop("version")) != VERSION:
        raise ValueError(f"{path}: a checkpoint of version {version}; this program reads version {VERSION}")
    if "matrices" in arrays:
        arrays["values"] = np.concatenate([from_e4m3(arrays.pop("matrices")), arrays.pop("vectors")])
        arrays["mean"] = np.zeros_like(arrays["values"])
        arrays["variance"] = torch.from_numpy(arrays.pop("spread")).view(torch.bfloat16).float().numpy()
    return Progress(**header), arrays


def restore(optimiser: Optimiser, arrays: dict[str, NDArray[Any]]) -> None:
    for name, tensor in optimiser.state().items():
        if arrays[name].shape != tensor.shape:
            raise ValueError("the checkpoint is of a network with another shape")
        tensor.copy_(torch.from_numpy(arrays[name]))
