"""The evaluation's inputs. They share no code with the training's damage, so that its quirks cannot flatter."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from common.video import Floats, Samples, ffmpeg, raw_input, raw_output, run, to_bytes

from .camera import pq
from .material import read_picture

SIDE = 320
SHOT_NOISE, READ_NOISE = 0.01, 0.012  # the light of one electron, and a spread, with white at 1
CONVERSION = "flags=bicubic+accurate_rnd+full_chroma_int"


class Video(NamedTuple):
    data: bytes
    pixel_format: str
    width: int
    height: int
    options: tuple[str, ...] = ()  # that tell nrfilter what a file's tags would

    @property
    def as_input(self) -> list[str]:
        return raw_input(self.pixel_format, self.width, self.height)

    def converted(self, pixel_format: str, graph: str = "null") -> "Video":
        steps = ["-vf", f"{graph},scale={CONVERSION}"]
        data = ffmpeg([*self.as_input, *steps, *raw_output(pixel_format)], self.data)
        return self._replace(data=data, pixel_format=pixel_format)

    def rgb(self) -> Floats:
        """[frame][y][x][colour] at the scale of 8 bits. Linear light is clipped at 16 and shown as sRGB."""
        shape = (-1, self.height, self.width, 3)
        if self.pixel_format == "gbrpf32le":
            planes = np.frombuffer(self.data, "<f4").reshape(-1, 3, self.height, self.width)
            return to_srgb(planes.transpose(0, 2, 3, 1)[..., [2, 0, 1]] / 16)
        if self.pixel_format.endswith("le"):
            deep = self if self.pixel_format == "rgb48le" else self.converted("rgb48le")
            return np.asarray(np.frombuffer(deep.data, "<u2").reshape(shape) / 257, np.float32)
        plain = self if self.pixel_format == "rgb24" else self.converted("rgb24")
        return np.frombuffer(plain.data, np.uint8).reshape(shape).astype(np.float32)

    def through(self, command: list[str]) -> "Video":
        raw = ["--raw", f"{self.width}x{self.height}:{self.pixel_format}", *self.options, "-", "-"]
        result = self._replace(data=run([*command, *raw], self.data))
        if len(result.data) != len(self.data):
            raise RuntimeError("nrfilter gave another number of frames than it got")
        return result


class Trial(NamedTuple):
    source: Video
    truth: Floats

    def psnr(self, result: Video) -> float:
        return float(10 * np.log10(255**2 / max(np.square(result.rgb() - self.truth).mean(), 1e-4)))


def video_of(samples: Samples, pixel_format: str = "rgb24") -> Video:
    return Video(samples.tobytes(), pixel_format, samples.shape[2], samples.shape[1])


def read_clip(path: Path, frames: int) -> Video:
    """The middle of the picture, from frame 10 on. HD is halved first."""
    side = f"'min({SIDE},iw)':'min({SIDE},ih)'"
    graph = f"trim=start_frame=10,scale='iw/(1+gte(ih,720))':-2:flags=area,crop={side},format=yuv420p"
    arguments = ["-i", f"file:{path}", "-vf", graph, "-frames:v"]
    width, height = map(int, ffmpeg([*arguments, "1", "-c:v", "pgm", "-f", "image2pipe"]).split()[1:3])
    return Video(ffmpeg([*arguments, str(frames), *raw_output("yuv420p")]), "yuv420p", width, height)


def read_still(path: Path) -> Video:
    """At most the top left 1024x1024."""
    return video_of(read_picture(path)[None, :1024, :1024])


def read_photograph(path: Path) -> Video:
    """A JPEG as its planes of 4:2:0, as nrfilter gets them from a camera's file."""
    picture = read_still(path)
    if path.suffix.lower() != ".jpg":
        return picture
    graph = f"crop={picture.width}:{picture.height}:0:0"
    data = ffmpeg(["-f", "mjpeg", "-i", f"file:{path}", "-vf", graph, *raw_output("yuvj420p")])
    return Video(data, "yuvj420p", picture.width, picture.height, ("--in-matrix", "smpte170m"))


def to_light(codes: Floats) -> Floats:
    return np.where(codes < 10.31, codes / 3294.6, ((codes / 255 + 0.055) / 1.055) ** 2.4)


def to_srgb(light: Floats) -> Floats:
    light = light.clip(0, 1)
    return np.where(light < 0.0031308, 3294.6 * light, 255 * (1.055 * light ** (1 / 2.4) - 0.055))


def photographed(light: Floats, peak: float = 1) -> Floats:
    """Counted photons and read noise on a Bayer mosaic, demosaiced bilinearly."""
    random, raw = np.random.default_rng(1), light[..., 1].copy()
    raw[:, ::2, ::2], raw[:, 1::2, 1::2] = light[:, ::2, ::2, 0], light[:, 1::2, 1::2, 2]
    electron = SHOT_NOISE * peak
    noisy = random.poisson(raw / electron) * electron + random.normal(0, READ_NOISE, raw.shape)
    samples = (noisy.clip(0, peak) * (65535 / peak) + 0.5).astype(np.uint16)
    frames = [cv2.cvtColor(frame, cv2.COLOR_BayerRGGB2RGB) for frame in samples]
    return np.array(frames, np.float32) * (peak / 65535)


def camera(clip: Floats) -> Trial:
    noisy = video_of(to_bytes(to_srgb(photographed(to_light(clip))))).converted("yuv420p")
    coded = ffmpeg([*noisy.as_input, "-c:v", "libx264", "-crf", "23", "-f", "nut"], noisy.data)
    return Trial(noisy._replace(data=ffmpeg(["-i", "-", *raw_output("yuv420p")], coded)), clip)


def still_camera(clip: Floats) -> Trial:
    return camera(clip[:1].repeat(2 * len(clip), 0))


def noisy_pq(clip: Floats) -> Trial:
    """White is at 2,030 nits, so all above a tenth of it is a highlight."""
    light = 10 * to_light(clip)
    noisy, truth = (
        video_of((pq(x) * 257).round().astype("<u2"), "rgb48le").converted("yuv420p10le")
        for x in (photographed(light, 10), light)
    )
    tags = ("--in-transfer", "smpte2084", "--in-primaries", "bt2020", "--in-matrix", "smpte170m")
    return Trial(noisy._replace(options=tags), truth.rgb())


def noisy_render(clip: Floats) -> Trial:
    """Each sample is the mean of 16 draws from an exponential distribution."""
    light = 16 * to_light(clip) * np.random.default_rng(1).gamma(16, 1 / 16, clip.shape)
    planes = light[..., [1, 2, 0]].transpose(0, 3, 1, 2).astype("<f4")
    return Trial(
        Video(planes.tobytes(), "gbrpf32le", clip.shape[2], clip.shape[1], ("--in-transfer", "linear")), clip
    )


def gaussian(sigma: float) -> Callable[[Floats], Trial]:
    return lambda clip: Trial(video_of(to_bytes(np.random.default_rng(1).normal(clip, sigma))), clip)


def compressed(clip: Floats) -> Trial:
    clean = video_of(to_bytes(clip)).converted("yuv420p")
    coded = ffmpeg([*clean.as_input, "-c:v", "libx264", "-crf", "35", "-f", "nut"], clean.data)
    return Trial(clean._replace(data=ffmpeg(["-i", "-", *raw_output("yuv420p")], coded)), clean.rgb())


def darkened(picture: Floats) -> Video:
    """Of 16 bits, with a mean of 139."""
    return video_of((picture * (139 / picture.mean())).round().astype("<u2"), "rgb48le")
