"""What a picture goes through between a game and a user's file."""

import numpy as np
from common import video
from common.video import Codes, Format

from relight.dice import Dice

JPEG_SHARE = 0.2  # of the compressed clips; the others are H.264
SUBSAMPLED_SHARE = 0.25  # of those that are not compressed
GRAINY_SHARE, BANDED_SHARE = 0.06, 0.05


def roughened(rgb: Codes, dice: Dice, is_halved: bool) -> Codes:
    """Some games add film grain, and old ones have few colours. Neither makes a picture a photograph."""
    if dice.chance(GRAINY_SHARE):
        grain = np.random.default_rng(dice.getrandbits(32)).standard_normal(rgb[..., :1].shape, np.float32)
        return video.to_bytes(rgb.astype(np.float32) + grain * dice.log_uniform(1, 6) / (1 + is_halved))
    if dice.chance(BANDED_SHARE):
        step = dice.choice([4, 8, 8, 12]) // (1 + is_halved)
        return video.to_bytes((rgb / np.float32(step)).round() * step)
    return rgb


def subsampled(rgb: Codes, form: Format) -> Codes:
    codes = rgb @ (form.to_codes / 255) + form.zero
    frames, height, width, _ = codes.shape
    chroma = codes[..., 1:].reshape(frames, height // 2, 2, width // 2, 2, 2).mean((2, 4))
    codes[..., 1:] = chroma.repeat(2, 1).repeat(2, 2)
    return video.to_bytes(codes)


def compressed(codes: Codes, pixel_format: str, encoder: list[str], container: str) -> Codes:
    _, height, width, _ = codes.shape
    source = video.raw_input(pixel_format, width, height)
    stream = video.ffmpeg([*source, *encoder, "-f", container], video.to_planar(codes))
    decoded = video.ffmpeg(["-f", container, "-i", "-", *video.raw_output(pixel_format)], stream)
    return video.from_planar(decoded, width, height)


def degraded(
    rgb: Codes, dice: Dice, compressed_share: float, is_halved: bool = False
) -> tuple[Format, Codes]:
    form = Format(dice.choice([video.BT709, video.BT709, video.BT601]))
    if not dice.chance(compressed_share):
        is_subsampled = dice.chance(SUBSAMPLED_SHARE) and not is_halved
        return (form, subsampled(rgb, form)) if is_subsampled else (video.RGB, rgb)
    if dice.chance(JPEG_SHARE):
        encoder = ["-c:v", "mjpeg", "-q:v", str(dice.randint(2, 7))]
        return video.JPEG, compressed(subsampled(rgb, video.JPEG), "yuvj420p", encoder, "mjpeg")
    encoder = ["-c:v", "libx264", "-preset", "veryfast", "-crf", str(dice.randint(14, 28))]
    return form, compressed(subsampled(rgb, form), "yuv420p", encoder, "h264")
