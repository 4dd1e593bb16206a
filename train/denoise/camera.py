"""A camera: shot and read noise on a mosaic, demosaicing, smoothing, sharpening, rescaling, a tone curve.

All but the curve and the edge-aware smoothing are linear. So the noise goes through them apart from the
scene, which spares the truth the blur and the false colours that a good camera does not have either.
"""

from collections.abc import Callable

import cv2
import numpy as np
from common.video import Codes, Floats
from numpy.random import Generator

from .chance import blurred, log_uniform, sometimes

Curve = Callable[[Floats], Floats]  # from light, with white at 1, to codes at the scale of 8 bits

MID_GREY = 0.18
LUMA = np.array([0.3, 0.59, 0.11], np.float32)
CROSS = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]], np.float32) / 4
TENT = np.array([[1, 2, 1], [2, 4, 2], [1, 2, 1]], np.float32) / 4


def gamma(power: float, toe: float) -> tuple[Curve, Floats]:
    """The curve, and the light of each code. `toe` keeps its slope at black finite."""
    black, white = toe ** (1 / power), (1 + toe) ** (1 / power)

    def curve(light: Floats) -> Floats:
        return np.asarray(((light.clip(0, 1) + toe) ** (1 / power) - black) * (255 / (white - black)))

    return curve, np.asarray(np.linspace(black, white, 256) ** power - toe, np.float32).clip(0)


def pq(light: Floats) -> Floats:
    """BT.2100, with white at 203 nits."""
    power = (light.clip(0, 10000 / 203) * (203 / 10000)) ** 0.1593017578125
    return np.asarray(255 * ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375)


def logarithm(light: Floats) -> Floats:
    """How nrfilter codes linear light: docs/frame.md."""
    return np.asarray(np.log2(1 + 64 * light.clip(0, 256 - 1 / 64)) * (255 / 14))


def with_highlights(random: Generator, clip: Codes) -> Floats:
    """As light, of which the brightest is far above white."""
    codes = np.arange(256) / 255
    light = codes**2.2 * log_uniform(random, 0.4, 6) + codes**8 * sometimes(random, 0.7, 1, 25)
    return np.asarray(light.astype(np.float32)[clip])


def demosaiced(raw: Floats, phase: int, follows_green: bool) -> Floats:
    """Bilinear; or with red and blue interpolated as differences from green, as better methods have them."""
    red, blue = np.zeros((2, *raw.shape), np.float32)
    red[phase // 2 :: 2, phase % 2 :: 2] = blue[1 - phase // 2 :: 2, 1 - phase % 2 :: 2] = 1
    green = cv2.filter2D(raw * (1 - red - blue), -1, CROSS)
    guide = green * follows_green
    planes = [guide + cv2.filter2D((raw - guide) * sites, -1, TENT) for sites in (red, blue)]
    return np.asarray(cv2.merge([planes[0], green, planes[1]]), np.float32)


def mosaic(light: Floats, phase: int) -> Floats:
    raw = light[..., 1].copy()
    for channel, y, x in ((0, phase // 2, phase % 2), (2, 1 - phase // 2, 1 - phase % 2)):
        raw[y::2, x::2] = light[y::2, x::2, channel]
    return raw


class Camera:
    def __init__(self, random: Generator, *, is_processed: bool) -> None:
        """One that is not `is_processed` is a plain raw converter."""
        self.random, self.phase = random, int(random.integers(4))
        share = float(is_processed)
        self.follows_green = random.random() < (0.7 if is_processed else 0.2)
        self.shows_mosaic = not is_processed and random.random() < 0.35
        self.read_noise = log_uniform(random, 0.001, 0.15)  # the light whose shot noise it equals
        balance = 1 + np.array([random.random(), 0, random.random()]) * sometimes(random, 0.6, 0.2, 0.8)
        saturation = 1 + sometimes(random, 0.3 + 0.4 * share, 0.1, 0.8)
        self.colours = (saturation * np.eye(3) + (1 - saturation) * LUMA) * balance
        self.luma_blur = sometimes(random, 0.6 * share, 0.4, 1.3)
        self.chroma_blur = sometimes(random, 0.85 * share, 0.7, 5)
        self.chroma_gain = log_uniform(random, 0.5, 1 + self.chroma_blur) if is_processed else 1
        self.speckle = sometimes(random, 0.3 * share, 0.1, 0.6)
        self.sharpening = sometimes(random, 0.6 * share, 0.3, 1.5), log_uniform(random, 0.7, 2)
        self.zoom = sometimes(random, 0.15 + 0.2 * share, 0.55, 1.8) or 1
        self.persistence = sometimes(random, 0.2 * share, 0.2, 0.6)  # that temporal smoothing leaves
        self.edge_aware = sometimes(random, 0.25 * share, 0.3, 0.9)

    def processed(self, noise: Floats) -> Floats:
        luma = np.asarray(cv2.transform(noise, LUMA[None]), np.float32)
        chroma = blurred(noise - luma[..., None], self.chroma_blur) * self.chroma_gain
        luma = 0.15 * luma + 0.85 * blurred(luma, self.luma_blur)
        if self.speckle:
            luma *= (np.abs(luma) / (1.5 * luma.std())) ** self.speckle
        amount, radius = self.sharpening
        return np.asarray(chroma + (luma + amount * (luma - blurred(luma, radius)))[..., None], np.float32)

    def noise(self, frames: int, side: int) -> Floats:
        """With a spread of 1."""
        noise = np.empty((frames, side, side, 3), np.float32)
        for frame in range(frames):
            raw = self.random.standard_normal((round(side / self.zoom),) * 2, np.float32)
            colours = cv2.transform(demosaiced(raw, self.phase, self.follows_green), self.colours)
            shaped = self.processed(np.asarray(colours, np.float32))
            noise[frame] = cv2.resize(shaped, (side, side), interpolation=cv2.INTER_CUBIC)
            if frame and self.persistence:
                noise[frame] += self.persistence * noise[frame - 1]
        return np.asarray(noise / noise[-1].std())

    def record(self, light: Floats, curve: Curve, level: float) -> Floats:
        """`level` is the noise's spread in codes, at mid grey."""
        low, high = curve(np.array([0.99, 1.01], np.float32) * MID_GREY)
        gain = float(level * 0.02 * MID_GREY / (high - low) / np.sqrt(MID_GREY + self.read_noise))
        codes = self.noise(*light.shape[:2])
        for frame, scene in enumerate(light):
            if self.shows_mosaic:
                scene = demosaiced(mosaic(scene, self.phase), self.phase, self.follows_green).clip(0)
            picture = curve(scene + gain * np.sqrt(scene + self.read_noise) * codes[frame])
            if self.edge_aware:
                picture += self.edge_aware * (cv2.bilateralFilter(picture, 5, 3 * level, 1.5) - picture)
            codes[frame] = picture
        return codes
