"""The cases, and the measures, with filters whose scores are known."""

import io
import tempfile
import unittest
import zipfile
from pathlib import Path

import numpy as np
from common.video import Codes
from PIL import Image
from relight import cases
from relight.evaluate import Case, rows
from workshop import BUILD

PICTURE = np.random.default_rng(1).integers(50, 200, (8, 16, 3), np.uint8)


def darker(clip: Codes, _is_stills: bool = True) -> Codes:
    return clip - np.uint8(4)


def striped(clip: Codes, _is_stills: bool) -> Codes:
    return clip - (np.arange(clip.shape[2], dtype=np.uint8) % 2 * 2)[:, None]


class Cases(unittest.TestCase):
    def test_validation_and_test_share_no_family_of_photographs(self) -> None:
        names = ("a.mp4-0", "a.mp4-1", "beach0@2x.jpg-0", "beach2@2x.jpg-0", "can-00.jpg-0", "can-02.jpg-0")
        with tempfile.NamedTemporaryFile() as pack:
            with zipfile.ZipFile(pack, "w") as archive:
                for width, name in enumerate(names, 64):
                    with archive.open(f"unseen/photograph/{name}.jpg", "w") as member:
                        Image.new("RGB", (width, 64)).save(member, "JPEG")
            pack.flush()
            for use, widths in (("validation", [64, 65, 68, 69]), ("test", [66, 67])):
                files = cases.library_for(use, BUILD, Path(pack.name), 1).files["photograph"]
                self.assertEqual([Image.open(io.BytesIO(file)).width for file in files], widths)


class Measures(unittest.TestCase):
    def test_half_the_way_gains_six_decibels_and_holds_still(self) -> None:
        self.assertEqual(
            [result for _, result in rows([Case(PICTURE, PICTURE - np.uint8(8), None)], darker)],
            ["+6.02 dB (30.07 to 36.09; 1 of 1 are better)", "0.00 codes RMS (the effect has 4.00)"],
        )

    def test_an_effect_that_sticks_to_the_screen_shimmers(self) -> None:
        results = dict(rows([Case(PICTURE, darker(PICTURE), None)], striped))
        self.assertEqual(results["change of the effect in a pan"], "2.00 codes RMS (the effect has 1.41)")

    def test_pictures_of_any_size_meet_their_own_targets(self) -> None:
        pictures = [PICTURE, PICTURE[::-1], PICTURE[:4], PICTURE[:, ::-1]]
        results = dict(rows([Case(picture, picture - np.uint8(8), None) for picture in pictures], darker))
        self.assertEqual(
            results["gain in PSNR to the target"], "+6.02 dB (30.07 to 36.09; 4 of 4 are better)"
        )

    def test_only_what_is_kept_counts(self) -> None:
        kept = np.zeros_like(PICTURE)
        kept[:, 1::2] = 255
        for mask, result in ((None, "45.12"), (kept, "42.11"), (~kept, "inf")):
            self.assertEqual(
                list(rows([Case(PICTURE, None, mask)], striped)),
                [("PSNR to the input", f"{result} dB (the worst of 1 has {result})")],
            )
