"""Random choices. Scenes make thousands of single ones, at which `random` is far quicker than NumPy."""

import colorsys
import random

Triple = tuple[float, float, float]


def scaled(triple: Triple, factor: float) -> Triple:
    return triple[0] * factor, triple[1] * factor, triple[2] * factor


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def either_way(self, most: float) -> float:
        return self.uniform(-most, most)

    def log_uniform(self, least: float, most: float) -> float:
        return float(least * (most / least) ** self.random())

    def times(self, least: int, most: int) -> range:
        return range(self.randint(least, most))

    def codes(self, vividness: float = 0.6) -> Triple:
        """A colour as displayed, from 0 to 1. Nearly half are earthy, as in most games."""
        hue = self.uniform(0.03, 0.15) if self.chance(0.45) else self.random()
        value = self.uniform(0.1, 0.35) if self.chance(0.1) else self.uniform(0.35, 1)
        return colorsys.hsv_to_rgb(hue, min(vividness * self.uniform(0, 1.5), 1), value)

    def colour(self, vividness: float = 0.6) -> Triple:
        """The same as linear light."""
        red, green, blue = self.codes(vividness)
        return red**2.2, green**2.2, blue**2.2
