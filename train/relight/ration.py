"""Shares a GPU between rendering and training."""

import threading


class Ration:
    """Each picture of a clip must be earned by crops.

    Until the first step, while that compiles and the GPU is idle, `head_start` pictures are free.
    """

    def __init__(self, head_start: int, reuse: float) -> None:
        self.head_start, self.reuse = head_start, reuse
        self.made = self.used = 0
        self.credit = 0.0
        self.is_closed = False
        self.changed = threading.Condition()

    def is_in_head_start(self) -> bool:
        return not self.used and self.made < self.head_start

    def pay(self, pictures: int) -> None:
        """Waits until they are earned."""
        with self.changed:
            self.made += pictures
            if not self.is_in_head_start():
                self.credit -= pictures
            self.changed.wait_for(lambda: self.credit >= 0 or self.is_closed)

    def earn(self, crops: int) -> None:
        with self.changed:
            self.used += crops
            self.credit += crops / self.reuse
            self.changed.notify_all()

    def close(self) -> None:
        with self.changed:
            self.is_closed = True
            self.changed.notify_all()
