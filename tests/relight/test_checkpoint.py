"""What the repository's weights do through nrfilter, on pictures that they were not trained on."""

import filecmp
import tempfile
import unittest
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from common import export
from common.video import run
from PIL import Image
from relight import showcase
from relight.evaluate import decibels, nrfilter, squared_error
from relight.recipe import Relight
from relight.studio import Studio
from workshop import BUILD, small_library

CHECKPOINT = Path(showcase.__file__).with_name("checkpoint.npz")
SHIPPED = CHECKPOINT.parents[2] / "models/relight-1.bin"
MODEL = tempfile.TemporaryDirectory()
CAMERA_CLIP = "/usr/lib/python3/dist-packages/imageio/resources/images/realshort.mp4"
WINDOW = np.s_[80:464, 128:512]  # of the yard: some sky, the house, the car and the furniture


def setUpModule():
    unittest.addModuleCleanup(MODEL.cleanup)
    with mock.patch("sys.argv", ["export", str(CHECKPOINT), MODEL.name]):
        export.main(Relight.design)


@cache
def yard():
    """Plain, traced, and where the sky is."""
    pictures = Studio(small_library(), BUILD, torch.device("cpu")).render([showcase.yard(small_library())], 2)
    plain, traced = (
        (255 * x[0, 0][WINDOW]).round().byte().numpy() for x in (pictures.plain, pictures.target())
    )
    return plain, traced, pictures.kept[0, 0, ..., 0][WINDOW].bool().numpy()


def relit(picture, *options):
    return nrfilter(BUILD, MODEL.name, "--route", "cpu", *options)(picture[None], False)[0]


@cache
def relit_yard(*options):
    return relit(yard()[0], *options)


def strength(*options, where=np.s_[:]):
    return squared_error(relit_yard(*options)[where], yard()[0][where]) ** 0.5


class Checkpoint(unittest.TestCase):
    def test_it_exports_to_the_built_in_model(self):
        self.assertTrue(filecmp.cmp(Path(MODEL.name, "model/live.bin"), SHIPPED, shallow=False))

    def test_it_comes_nearer_the_traced_light_and_leaves_the_sky(self):
        plain, traced, is_sky = yard()
        gain = decibels(squared_error(relit_yard(), traced)) - decibels(squared_error(plain, traced))
        self.assertGreater(gain, 1)  # the few paths' noise hides some of it
        self.assertGreater(is_sky.mean(), 0.1)
        self.assertGreater(decibels(squared_error(relit_yard()[is_sky], plain[is_sky])), 45)

    def test_the_controls_scale_the_effect(self):
        self.assertLess(strength("--tone", "0", "--structure", "0"), 1)
        for control in ("--tone", "--structure"):
            self.assertAlmostEqual(strength(control, "0") / strength(), 0.6, delta=0.3)
        self.assertGreater(strength("--tone", "2", "--structure", "2"), 1.5 * strength())

    def test_a_control_mask_sets_them_for_each_pixel(self):
        mask = np.full(yard()[0].shape, 255, np.uint8)
        mask[:, :192, 1:] = 0
        with tempfile.NamedTemporaryFile(suffix=".png") as file:
            Image.fromarray(mask).save(file.name)
            off, on = (
                strength("--control-mask", file.name, where=half) for half in (np.s_[:, :184], np.s_[:, 200:])
            )
        self.assertLess(off, 1)
        self.assertGreater(on, 0.8 * strength(where=np.s_[:, 200:]))

    def test_a_photograph_stays(self):
        frame = run(
            ["ffmpeg", "-i", CAMERA_CLIP, "-frames:v", "1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
        )
        photograph = np.frombuffer(frame, np.uint8).reshape(240, 320, 3)
        self.assertGreater(decibels(squared_error(relit(photograph), photograph)), 42)
