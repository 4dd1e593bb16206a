"""The measures, with filters whose scores are known."""

import unittest

import numpy as np
from common.video import Codes
from relight.evaluate import Case, rows

PICTURE = np.random.default_rng(1).integers(50, 200, (8, 16, 3), np.uint8)


def darker(clip: Codes, _is_stills: bool = True) -> Codes:
    return clip - np.uint8(4)


def striped(clip: Codes, _is_stills: bool) -> Codes:
    return clip - (np.arange(clip.shape[2], dtype=np.uint8) % 2 * 2)[:, None]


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
