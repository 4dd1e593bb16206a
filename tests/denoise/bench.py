"""What the cases share."""

import io
import os
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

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


def call(main, *arguments):
    """What it printed, on both streams."""
    text = io.StringIO()
    with mock.patch("sys.argv", ["", *map(str, arguments)]), redirect_stdout(text), redirect_stderr(text):
        main()
    return text.getvalue()


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
