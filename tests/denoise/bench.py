"""What the cases share."""

import os
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np

BUILD = Path(os.environ["BUILD"])
SOURCE = Path(__file__).parents[2]
SIDE = 64


def write_picture(path, seed=1, side=96, noise=0):
    random = np.random.default_rng(seed)
    smooth = cv2.resize(random.uniform(30, 225, (6, 6, 3)), (side, side), interpolation=cv2.INTER_CUBIC)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), random.normal(smooth, noise).clip(0, 255).astype(np.uint8))
    return path


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
