"""Cameras: shot and read noise on a mosaic, demosaicing, smoothing, sharpening, rescaling, a tone curve."""

from collections.abc import Callable

import cv2
import numpy as np
from common.video import Codes, Floats, to_bytes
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


def srgb() -> tuple[Curve, Floats]:
    """The curve, and the light of each code."""

    def curve(light: Floats) -> Floats:
        return np.where(light < 0.0031308, 3294.6 * light, 269.025 * light.clip(0, 1) ** (1 / 2.4) - 14.025)

    codes = np.arange(256, dtype=np.float32)
    return curve, np.where(codes < 11, codes / 3294.6, ((codes + 14.025) / 269.025) ** 2.4)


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


def sensor_gain(curve: Curve, level: float, read_noise: float) -> float:
    """The noise's spread over the root of the light. `level` is that spread in codes, at mid grey."""
    low, high = curve(np.array([0.99, 1.01], np.float32) * MID_GREY)
    return float(level * 0.02 * MID_GREY / (high - low) / np.sqrt(MID_GREY + read_noise))


def converted_raw(random: Generator, light: Floats, curve: Curve, level: float) -> Floats:
    """Counted photons through a plain raw converter, with its blur, its false colours and its clipped black."""
    phase, follows_green = int(random.integers(4)), random.random() < 0.15
    electron, read_noise = sensor_gain(curve, 1.3 * level, 0) ** 2, log_uniform(random, 0.5, 2.5)
    codes, full_well = np.empty_like(light), max(float(light.max()), 1)
    for frame, scene in enumerate(light):
        counts = random.normal(random.poisson(mosaic(scene, phase) / electron), read_noise)
        raw = (counts * electron).clip(0, full_well).astype(np.float32)
        codes[frame] = curve(demosaiced(raw, phase, follows_green).clip(0))
    return codes


def edges(picture: Codes) -> Floats:
    """From 0 where it is flat to 1 at strong detail."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = blurred(np.abs(grey - blurred(grey, 1.5)), 1)
    return (detail / (detail + 4))[..., None]


def smoothed_scene(random: Generator, picture: Codes) -> Codes:
    """What a camera's lens, mosaic and smoothing leave of a scene: no detail as fine as a pixel, and soft colours."""
    scene = blurred(picture.astype(np.float32), sometimes(random, 0.75, 0.6, 1.2))
    if exposure := sometimes(random, 0.65, 0.5, 0.95):  # noise comes with dim light, and lifts the black
        scene = exposure * scene + random.uniform(0, 12)
    if amount := sometimes(random, 0.5, 0.3, 1):  # of its sharpening
        scene = scene + amount * (scene - blurred(scene, random.uniform(1, 2)))
    if width := sometimes(random, 0.75, 0.7, 2):
        luma = (scene @ LUMA)[..., None]
        scene = luma + blurred(scene - luma, width)
    if contrast := sometimes(random, 0.5, 8, 30):
        scene = np.asarray(cv2.bilateralFilter(scene, 7, contrast, random.uniform(1, 2.5)), np.float32)
    return to_bytes(scene)


class Camera:
    """Its noise is demosaiced and filtered apart from the scene, which a good camera leaves sharp."""

    def __init__(self, random: Generator, *, is_processed: bool) -> None:
        """One that is not `is_processed` does not smooth."""
        self.random, self.phase = random, int(random.integers(4))
        share = float(is_processed)
        self.follows_green = random.random() < (0.7 if is_processed else 0.2)
        balance = 1 + np.array([random.random(), 0, random.random()]) * sometimes(random, 0.6, 0.2, 0.8)
        saturation = 1 + sometimes(random, 0.3 + 0.4 * share, 0.1, 0.8)
        self.colours = (saturation * np.eye(3) + (1 - saturation) * LUMA) * balance
        self.luma_blur = sometimes(random, 0.85 * share, 0.45, 1.3)
        self.chroma_blur = sometimes(random, 0.9 * share, 0.9, 4.5)
        self.chroma_residue = sometimes(random, 0.5 * share, 0.03, 0.25)  # that the smoothing misses
        self.chroma_gain = log_uniform(random, 0.8, 1.8 + 0.6 * self.chroma_blur) if is_processed else 1
        self.speckle = sometimes(random, 0.3 * share, 0.1, 0.6)
        self.sharpening = sometimes(random, 0.6 * share, 0.3, 1.5), log_uniform(random, 0.7, 2)
        self.zoom = sometimes(random, 0.15 + 0.2 * share, 0.55, 1.8) or 1
        self.persistence = sometimes(random, 0.2 * share, 0.2, 0.6)  # that temporal smoothing leaves
        self.edge_aware = sometimes(random, 0.25 * share, 0.3, 0.9)

    def processed(self, noise: Floats) -> Floats:
        luma = np.asarray(cv2.transform(noise, LUMA[None]), np.float32)
        chroma = noise - luma[..., None]
        chroma = blurred(chroma, self.chroma_blur) * self.chroma_gain + self.chroma_residue * chroma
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
        read_noise = log_uniform(self.random, 0.001, 0.15)  # the light whose shot noise it equals
        gain, codes = sensor_gain(curve, level, read_noise), self.noise(*light.shape[:2])
        for frame, scene in enumerate(light):
            codes[frame] = curve(scene + gain * np.sqrt(scene + read_noise) * codes[frame])
        return codes

    def finish(self, clip: Codes, level: float) -> Floats:
        """As a camera's own files are. Its tone curve shapes the noise, and its smoothing spares the edges.

        The mean stays that of the scene. A model that learns to undo a curve's bias shifts real colours.
        """
        random, shades = self.random, np.arange(256, dtype=np.float32)
        knots = np.array([0, 20, 60, 120, 200, 255])
        shape = [-0.4, 0, 0.15, 0, -0.35, -0.7] + random.normal(0, 0.7) * (knots / 255 - 0.47)
        spreads = level * np.exp(np.interp(shades, knots, shape + random.normal(0, 0.12, len(knots))))
        room = np.minimum(0.7 * shades + 1.5, 0.5 * (257 - shades))
        # The colour matrix carries a bright channel's noise into the others, where the curve is steeper.
        mixing, in_colours = random.uniform(0, 0.8), sometimes(random, 0.75, 0.15, 0.6)
        at_edges = sometimes(random, 0.8, 0.3, 1.8)
        mix = (1 - mixing) * np.eye(3) + mixing * LUMA
        codes = self.noise(*clip.shape[:2])
        for frame, scene in enumerate(clip):
            spread = cv2.LUT(cv2.transform(scene, mix), spreads.astype(np.float32))
            lifted = scene + np.float32(24)
            spread = spread * (cv2.transform(lifted, np.full((3, 3), 1 / 3)) / lifted).clip(1) ** in_colours
            spread = np.minimum(spread * (1 + at_edges * (edges(scene) - 0.2)), cv2.LUT(scene, room))
            picture = np.asarray(scene + spread * codes[frame], np.float32)
            if self.edge_aware:
                picture += self.edge_aware * (cv2.bilateralFilter(picture, 5, 3 * level, 1.5) - picture)
            codes[frame] = picture
        return codes
