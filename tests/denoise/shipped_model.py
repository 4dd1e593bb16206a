"""What the model card says of `builtin`, on a clip that it was not trained on, through nrfilter."""

import unittest
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from bench import BUILD, InFolder
from common.video import to_bytes
from denoise import cases
from denoise.cases import Trial, Video, video_of

CLIP = Path("/usr/lib/python3/dist-packages/imageio/resources/images/realshort.mp4")
SIDE, FRAMES = 192, 3
GREENS = np.array([(52, 101, 36), (66, 124, 42), (84, 146, 50), (109, 170, 44)])
EARLIER = ("--model", "builtin@2")


@cache
def scene():
    return cases.read_clip(CLIP, FRAMES).rgb()[:, :SIDE, :SIDE]


@cache
def noisy():
    """One frame."""
    return cases.gaussian(15)(scene()[:1])


@cache
def filtered(video, *options):
    return video.through([str(BUILD / "nrfilter"), "--model", "builtin", *options])


def rms(values):
    return float(np.sqrt(np.square(values).mean()))


def lead(trial):
    """Over edition 2, in dB."""
    return trial.psnr(filtered(trial.source)) - trial.psnr(filtered(trial.source, *EARLIER))


def kept_noise(result):
    """The share of the noise of `noisy()` that is still in a result."""
    noise, left = (video.rgb() - noisy().truth for video in (noisy().source, result))
    return float((noise * left).sum() / np.square(noise).sum())


def detail(video):
    return float(np.abs(np.diff(video.rgb(), axis=2)).mean())


class Strength(InFolder):
    def at(self, strength):
        return filtered(noisy().source, "--structure", strength)

    def test_up_to_1_it_is_the_share_of_the_noise_that_goes(self):
        for strength, wanted, slack in (("0", 1, 0.02), ("0.5", 0.5, 0.1), ("1", 0, 0.15)):
            self.assertAlmostEqual(kept_noise(self.at(strength)), wanted, delta=slack)

    def test_2_cleans_harder_than_1(self):
        self.assertLess(kept_noise(self.at("2")), 0.9 * kept_noise(self.at("1")))
        self.assertLess(detail(self.at("2")), 0.95 * detail(self.at("1")))
        self.assertGreater(noisy().psnr(self.at("2")), noisy().psnr(self.at("1")) - 1)

    def test_2_softens_a_codec_s_artefacts(self):
        trial = cases.compressed(scene())
        gain = trial.psnr(filtered(trial.source, "--structure", "2")) - trial.psnr(trial.source)
        self.assertGreater(gain, 0.2)

    def test_a_control_mask_sets_it_for_each_pixel(self):
        blue_green_red = np.full((SIDE, SIDE, 3), 255, np.uint8)
        blue_green_red[:, : SIDE // 2, 0] = 64
        cv2.imwrite(str(self.folder / "mask.png"), blue_green_red)
        result = filtered(noisy().source, "--structure", "2", "--control-mask", str(self.folder / "mask.png"))
        for columns, strength in ((slice(SIDE // 2 - 8), "0.5"), (slice(SIDE // 2 + 8, None), "2")):
            miss, miss_without_mask = (
                rms((video.rgb() - self.at(strength).rgb())[:, :, columns])
                for video in (result, self.at("1"))
            )
            self.assertLess(miss, min(1, 0.6 * miss_without_mask))


class Noise(unittest.TestCase):
    def test_a_camera_s_noise_under_h264(self):
        self.assertGreater(lead(cases.camera(scene())), 1)

    def test_a_first_frame(self):
        self.assertGreater(lead(cases.camera(scene()[:1])), 0.5)
        self.assertGreater(lead(noisy()), 0.1)

    def test_a_split_screen_is_cleaned_up_to_its_line(self):
        whole, middle = cases.gaussian(15)(scene()).source, SIDE // 2
        split = np.concatenate([whole.rgb()[:, :, :middle], scene()[:, :, middle:]], 2)
        error, usual = (filtered(video).rgb() - scene() for video in (video_of(to_bytes(split)), whole))
        band = np.s_[:, :, middle - 16 : middle]
        self.assertLess(rms(error[band]), 1.1 * rms(usual[band]))
        self.assertLess(rms(error[:, :, middle : middle + 16]), 1)

    def test_black_and_white_video_lose_their_noise_and_keep_their_level(self):
        for luma in (16, 235):
            planes = np.repeat([luma, 128], [SIDE * SIDE, SIDE * SIDE // 2])
            samples = to_bytes(np.random.default_rng(1).normal(planes, 8, (2, len(planes))))
            result = filtered(Video(samples.tobytes(), "yuv420p", SIDE, SIDE))
            self.assertLess(rms(np.frombuffer(result.data, np.uint8).reshape(2, -1) - planes), 1)

    def test_hdr_highlights(self):
        self.assertGreater(lead(cases.noisy_pq(scene()[:1])), 4)
        self.assertGreater(lead(cases.noisy_render(scene()[:1])), 4)

    def test_paper_white_scales_linear_light(self):
        bright = cases.noisy_render(scene()[:1]).source
        plain = bright._replace(data=(np.frombuffer(bright.data, "<f4") / 16).tobytes())
        scaled = filtered(bright, "--paper-white", str(16 * 203))
        self.assertEqual(scaled.data, (16 * np.frombuffer(filtered(plain).data, "<f4")).tobytes())


class Clean(unittest.TestCase):
    def test_sand_stars_pixel_art_and_text_stay(self):
        random, shape = np.random.default_rng(1), (SIDE, SIDE, 1)
        text = np.full((SIDE, SIDE, 3), 240, np.uint8)
        for y in range(12, SIDE, 12):
            cv2.putText(text, "The quick brown fox jumps over", (y % 5, y), cv2.FONT_HERSHEY_PLAIN, 0.8, 0)
        pictures = {
            "sand": random.normal(1, 0.06, shape) * (200, 175, 120),
            "stars": 255 * random.random(shape) ** 200 * (1, 1, 1),
            "pixel art": GREENS[random.integers(len(GREENS), size=(16, 16))],
            "text": text,
        }
        for name, picture in pictures.items():
            tiles = SIDE // len(picture)
            video = video_of(to_bytes(np.tile(picture, (1, tiles, tiles, 1))))
            with self.subTest(name):
                self.assertGreater(Trial(video, video.rgb()).psnr(filtered(video)), 42)

    def test_a_dark_picture_of_16_bits_keeps_its_mean(self):
        dark = cases.darkened(scene()[:1])
        self.assertAlmostEqual(filtered(dark).rgb().mean() / dark.rgb().mean(), 1, delta=0.05)
