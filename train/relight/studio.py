"""Renders shots, on a GPU or on the CPU."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from relight.develop import Pictures, develop
from relight.library import Library, joined
from relight.shots import Shot
from relight.tracer import INSTANCE, NODE, PIXEL, VIEW, Records, Tracer


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Studio:
    def __init__(self, library: Library, build: Path, device: torch.device) -> None:
        self.device, self.tracer = device, library.tracer
        if device.type == "cuda":
            self.tracer = Tracer(build, "sm_{}{}".format(*torch.cuda.get_device_capability(device)))
        self.world = [self.uploaded(array) for array in library.world]

    def uploaded(self, array: Records) -> Tensor:
        return torch.from_numpy(array.view(np.uint8)).to(self.device)

    def trace(self, shots: list[Shot], rounds: int) -> Tensor:
        """[shot][frame][y][x][field of tracer.PIXEL]. A round is 8 paths for each pixel."""
        frames, side = len(shots[0].views), len(shots[0].overlay)
        nodes = [array for shot in shots for array in shot.nodes]
        instances = [array for shot in shots for array in shot.instances]
        views = joined([shot.views for shot in shots], VIEW)
        for field, arrays in (("first_node", nodes), ("first_instance", instances)):
            views[field] = np.cumsum([0] + [len(array) for array in arrays[:-1]])
        # These are freed while a GPU still reads them, which is safe as PyTorch reuses memory in stream order.
        *scenes, cameras = map(self.uploaded, (joined(nodes, NODE), joined(instances, INSTANCE), views))
        pixels = torch.empty(len(shots), frames, side, side, PIXEL.itemsize // 4, device=self.device)
        stream = torch.cuda.current_stream().cuda_stream if self.device.type == "cuda" else 0
        world = [tensor.data_ptr() for tensor in self.world + scenes]
        self.tracer.render(
            world, cameras.data_ptr(), (len(views), side, side), rounds, pixels.data_ptr(), stream
        )
        return pixels

    def render(self, shots: list[Shot], rounds: int) -> Pictures:
        overlays = torch.from_numpy(np.stack([shot.overlay for shot in shots])).to(self.device)
        return develop(self.trace(shots, rounds), overlays, [shot.look for shot in shots])
