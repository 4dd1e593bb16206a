"""The evaluation's inputs, and how a result is scored."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from video import ffmpeg, raw_input, raw_output, run, to_bytes

LARGEST_SIDE = 320


class Video(NamedTuple):
    data: bytes
    pixel_format: str
    width: int
    height: int

    @property
    def as_input(self) -> list[str]:
        return raw_input(self.pixel_format, self.width, self.height)

    def filtered(self, graph: str, pixel_format: str | None = None) -> "Video":
        pixel_format = pixel_format or self.pixel_format
        flags = ["-sws_flags", "bicubic+accurate_rnd+full_chroma_int"]
        data = ffmpeg([*self.as_input, "-vf", graph, *flags, *raw_output(pixel_format)], self.data)
        return self._replace(data=data, pixel_format=pixel_format)

    def rgb(self) -> "Video":
        return self if self.pixel_format == "rgb24" else self.filtered("null", "rgb24")

    def excerpt(self) -> "Video":
        """A few frames of the middle, still on the grid of a codec's blocks."""
        width, height = min(self.width, 128), min(self.height, 128)
        x, y = (self.width - width) // 32 * 16, (self.height - height) // 32 * 16
        return self.filtered(f"trim=end_frame=5,crop={width}:{height}:{x}:{y}")._replace(
            width=width, height=height
        )


class Trial(NamedTuple):
    source: Video
    truth: Video  # RGB

    def psnr(self, result: Video) -> float:
        got = np.frombuffer(result.rgb().data, np.uint8).astype(np.float32)
        error = np.square(got - np.frombuffer(self.truth.data, np.uint8)).mean()
        return float(10 * np.log10(255**2 / max(error, 1e-4)))


def read_clip(path: Path, frames: int) -> Video:
    """The middle of the picture, from frame 10 on. HD is halved first."""
    side = f"'min({LARGEST_SIDE},iw)':'min({LARGEST_SIDE},ih)'"
    graph = f"trim=start_frame=10,scale='iw/(1+gte(ih,720))':-2:flags=area,crop={side},format=yuv420p"
    arguments = ["-i", f"file:{path}", "-vf", graph, "-frames:v"]
    width, height = (int(word[1:]) for word in ffmpeg([*arguments, "1", "-f", "yuv4mpegpipe"]).split()[1:3])
    return Video(ffmpeg([*arguments, str(frames), *raw_output("yuv420p")]), "yuv420p", width, height)


def with_noise(video: Video, sigma: float) -> Video:
    samples = np.frombuffer(video.data, np.uint8)
    return video._replace(
        data=to_bytes(samples + np.random.default_rng(1).normal(0, sigma, len(samples))).tobytes()
    )


def with_jpeg(video: Video) -> Video:
    data = b""
    for frame in np.frombuffer(video.data, np.uint8).reshape(-1, video.height, video.width, 3):
        file = io.BytesIO()
        Image.fromarray(frame).save(file, "JPEG", quality=20)
        data += Image.open(file).tobytes()
    return video._replace(data=data)


def with_h264(video: Video) -> Video:
    coded = ffmpeg([*video.as_input, "-c:v", "libx264", "-crf", "35", "-f", "nut"], video.data)
    return video._replace(data=ffmpeg(["-i", "-", *raw_output("yuv420p")], coded))


class Case(NamedTuple):
    damage: Callable[[Video], Video]
    level: float  # about how strong the damage is, as a sigma; 0 if there is none
    goal: float  # in dB above the rival, or for clean input above nothing


CASES = {
    "sigma 10": Case(lambda clip: with_noise(clip.rgb(), 10), 10, 2.0),
    "sigma 25": Case(lambda clip: with_noise(clip.rgb(), 25), 25, 2.5),
    "4:2:0 noise": Case(lambda clip: with_noise(clip, 10), 12, 1.5),
    "JPEG 20": Case(lambda clip: with_jpeg(clip.rgb()), 6, 0.5),
    "crf 35": Case(with_h264, 3, 0.0),
    "clean": Case(lambda clip: clip, 0, 43.0),
    "clean RGB": Case(Video.rgb, 0, 43.0),
}


def run_nrfilter(source: Video, command: list[str]) -> Video:
    raw = f"{source.width}x{source.height}:{source.pixel_format}"
    result = source._replace(data=run([*command, "--raw", raw, "-", "-"], source.data))
    if len(result.data) != len(source.data):
        raise RuntimeError("nrfilter gave another number of frames than it got")
    return result
