"""Processes that make clips, and threads that carry them to a ring on the training device."""

import mmap
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from .clips import Label, Ring
from .video import Samples

# Fills a clip of halves from a seed. It is pickled for each clip, so it should be small.
Maker = Callable[[Samples, list[int]], Label]

ORDERS_PER_WORKER = 4


class Inherited:
    """In a worker, what it got by fork. /dev/shm would do too, but containers keep that small."""

    slots: Samples

    @classmethod
    def start(cls, slots: Samples) -> None:
        cls.slots = slots
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops them, after its checkpoint
        os.setpgrp()  # which keeps the terminal's signal from their FFmpeg too
        os.nice(10)
        parent = os.getppid()
        threading.Thread(target=cls.die_with, args=(parent,), daemon=True).start()

    @staticmethod
    def die_with(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    @classmethod
    def fill(cls, make: Maker, slot: int, seed: list[int]) -> Label:
        return make(cls.slots[slot], seed)


class Workers:
    def __init__(self, shape: tuple[int, ...], count: int) -> None:
        """`shape` is a clip's."""
        size = 2 * int(np.prod(shape)) * ORDERS_PER_WORKER * count
        self.slots = np.frombuffer(mmap.mmap(-1, size), np.float16).reshape(-1, *shape)
        fork = multiprocessing.get_context("fork")
        self.pool = ProcessPoolExecutor(count, fork, Inherited.start, (self.slots,))
        self.pool.submit(int)  # forks them now, and not while some feeding thread holds a lock

    def clips(self, orders: Iterator[tuple[Maker, list[int]]]) -> Iterator[tuple[Tensor, Label]]:
        """In the order of the makers and their seeds. Each is good until the next is asked for."""
        pending: deque[tuple[int, Future[Label]]] = deque()

        def oldest() -> tuple[Tensor, Label]:
            slot, label = pending.popleft()
            return torch.from_numpy(self.slots[slot]), label.result()

        for number, (make, seed) in enumerate(orders):
            if len(pending) == len(self.slots):
                yield oldest()
            slot = number % len(self.slots)
            pending.append((slot, self.pool.submit(Inherited.fill, make, slot, seed)))
        while pending:
            yield oldest()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)


@contextmanager
def feeding(ring: Ring, *sources: Iterator[tuple[Tensor, Label]]) -> Iterator[Callable[[], None]]:
    """Adds each source's first clip, and the rest on a thread each. What it gives raises a maker's error."""
    stop = threading.Event()

    def feed(clips: Iterator[tuple[Tensor, Label]]) -> None:
        # On a stream of its own, a copy does not wait for the steps that are queued.
        with torch.cuda.stream(torch.cuda.Stream(priority=-1) if ring.pixels.is_cuda else None):
            for clip in clips:
                if stop.is_set():
                    return
                ring.add(*clip)

    def check() -> None:
        for feeder in filter(Future.done, feeders):
            feeder.result()

    for source in sources:
        ring.add(*next(source))
    with ThreadPoolExecutor(len(sources)) as threads:
        feeders = [threads.submit(feed, source) for source in sources]
        try:
            yield check
        finally:
            stop.set()
