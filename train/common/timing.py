"""Times the 71-block graph as one would write it in PyTorch: random weights, no E4M3."""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from .network import HEAD_CHANNELS, HIDDEN, TOKENS, Block, from_windows, pool, to_windows

STAGE_BLOCKS, VIT_BLOCKS, SLICED, VIT = (4, 4, 6, 8, 8), 8, 512, 1024
BlockFunction = Callable[[Tensor, Block, int], Tensor]


def random_weights(*shape: int) -> Tensor:
    return torch.randn(shape) / math.sqrt(shape[-2] if len(shape) > 1 else 4)


def random_block(c: int) -> Block:
    heads = c // HEAD_CHANNELS
    shapes: dict[str, tuple[int, ...]] = {
        "qkv": (c, 3 * c),
        "proj": (c, c),
        "ffn_scale": (c,),
        "attn_scale": (c,),
    }
    shapes |= {"temperature": (heads, 1, 1), "prior": (1, heads, TOKENS, TOKENS)}
    if c in (HEAD_CHANNELS, VIT):
        shapes |= {"w1": (c, 4 * c), "w2": (4 * c, c)}
    elif c == SLICED:
        shapes |= {"w0": (c, c), "w1": (8, 64, 256), "w2": (8, 256, 64), "w3": (c, c)}
    else:
        shapes |= {"w1": (c, heads * HIDDEN), "w2": (heads, HIDDEN, HEAD_CHANNELS), "w3": (c, c)}
    return {name: random_weights(*shape) for name, shape in shapes.items()}


def per_expert(x: Tensor, matrices: Tensor) -> Tensor:
    return torch.einsum("...ek,ekn->...en", x.unflatten(-1, (len(matrices), -1)), matrices).flatten(-2)


def run_block(x: Tensor, block: Block, phase: int) -> Tensor:
    hidden = functional.silu(per_expert(x @ block["w0"], block["w1"]) if "w0" in block else x @ block["w1"])
    y = per_expert(hidden, block["w2"]) @ block["w3"] if "w3" in block else hidden @ block["w2"]
    y = y + x * block["ffn_scale"]
    is_global = x.shape[3] == VIT
    tokens = y.flatten(1, 2) if is_global else to_windows(y, phase)
    q, k, v = (tokens @ block["qkv"]).unflatten(2, (-1, 3, HEAD_CHANNELS)).permute(3, 0, 2, 1, 4).unbind(0)
    q, k = (
        functional.normalize(q, dim=-1, eps=1e-3) * block["temperature"],
        functional.normalize(k, dim=-1, eps=1e-3),
    )
    mixed = functional.scaled_dot_product_attention(q, k, v, None if is_global else block["prior"], scale=1)
    mixed = mixed.transpose(1, 2).flatten(2) @ block["proj"]
    return (mixed.view(y.shape) if is_global else from_windows(mixed, y.shape, phase)) + y * block[
        "attn_scale"
    ]


def halve(x: Tensor) -> Tensor:
    """The next level's sides are multiples of 4."""
    x = pool(x)
    return functional.pad(x, (0, 0, 0, -x.shape[2] % 4, 0, -x.shape[1] % 4))


def merge(skip: Tensor, scale: Tensor, lower: Tensor) -> Tensor:
    grown = lower[:, :, None, :, None].expand(-1, -1, 2, -1, 2, -1).flatten(3, 4).flatten(1, 2)
    return skip * scale + grown[:, : skip.shape[1], : skip.shape[2]]


class Graph:
    def __init__(self) -> None:
        widths = [HEAD_CHANNELS << level for level in range(len(STAGE_BLOCKS))]
        self.adapter, self.head = random_weights(16, HEAD_CHANNELS), random_weights(HEAD_CHANNELS, 4)
        self.pre, self.post = random_block(HEAD_CHANNELS), random_block(HEAD_CHANNELS)
        self.levels = [
            [random_block(c) for _ in range(2 * n)] for c, n in zip(widths, STAGE_BLOCKS, strict=True)
        ]
        self.ways = [(random_weights(c, 2 * c), random_weights(2 * c, c), random_weights(c)) for c in widths]
        self.vit = [random_block(VIT) for _ in range(VIT_BLOCKS)]

    def below(self, x: Tensor, level: int, block: BlockFunction) -> Tensor:
        if level == len(STAGE_BLOCKS):
            for weights in self.vit:
                x = block(x, weights, 0)
            return x
        down, up, scale = self.ways[level]
        for number, weights in enumerate(self.levels[level]):
            if number == STAGE_BLOCKS[level]:
                x = merge(x, scale, self.below(halve(x) @ down, level + 1, block) @ up)
            x = block(x, weights, number % 4)
        return x

    def __call__(self, features: Tensor, block: BlockFunction) -> Tensor:
        skip, scale = block(features @ self.adapter, self.pre, 0), self.ways[0][2]
        return block(merge(skip, scale, self.below(halve(skip), 0, block) * scale), self.post, 1) @ self.head


def median_milliseconds(run: Callable[[], Tensor], count: int) -> float:
    """Replayed as a CUDA graph, so that Python's launches cost nothing."""
    graph, times = torch.cuda.CUDAGraph(), []
    run()
    with torch.cuda.graph(graph):
        run()
    for _ in range(count):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return float(statistics.median(times))


def least_cpu_milliseconds(run: Callable[[], Tensor], count: int) -> float:
    times = []
    for _ in range(count):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="+", choices=("eager", "compiled"))
    parser.add_argument(
        "--field",
        nargs=2,
        type=int,
        default=(1920, 1152),
        metavar=("WIDTH", "HEIGHT"),
        help="the padded size (default: that of 1080p)",
    )
    parser.add_argument(
        "--cpu", choices=("bfloat16", "float32"), help="run on the CPU in this type, not on the GPU in halves"
    )
    options = parser.parse_args()
    if not options.cpu and not torch.cuda.is_available():
        parser.exit(3, f"{parser.prog}: PyTorch finds no GPU\n")
    width, height = options.field
    torch.set_default_dtype(getattr(torch, options.cpu or "float16"))
    with torch.device("cpu" if options.cpu else "cuda"):
        graph, features = Graph(), random_weights(1, height, width, 16)
    # A block is compiled once for each width and phase.
    torch._dynamo.config.cache_size_limit = 64
    for mode in options.modes:
        block = torch.compile(run_block, dynamic=False) if mode == "compiled" else run_block
        run = partial(graph, features, block)
        milliseconds = least_cpu_milliseconds(run, 2) if options.cpu else median_milliseconds(run, 30)
        where = f" in {options.cpu} on {torch.get_num_threads()} threads" if options.cpu else ""
        print(f"pytorch {mode}{where} {milliseconds:.2f} ms", flush=True)


if __name__ == "__main__":
    main()
