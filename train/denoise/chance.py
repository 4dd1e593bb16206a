"""Random numbers and fields."""

import cv2
import numpy as np
from common.video import Floats, Samples
from numpy.random import Generator


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def sometimes(random: Generator, share: float, low: float, high: float) -> float:
    """Zero, but for a share of the calls."""
    return log_uniform(random, low, high) if random.random() < share else 0.0


def smooth_field(random: Generator, cells: int, channels: int, shape: tuple[int, ...]) -> Floats:
    coarse = random.standard_normal((cells, cells, channels), np.float32)
    field = cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
    return np.asarray(field, np.float32).reshape(*shape[:2], channels)


def blurred(picture: Samples, width: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), width), np.float32) if width else picture
