"""The user's files: finding and checking them, and reading parts of them."""

import json
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from common.video import Codes, ffmpeg, run

PICTURES = {".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
VIDEOS = {".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".mxf", ".ts", ".webm", ".y4m"}
STARTS = 256  # the most places at which a video is entered
HELD_OUT_EVERY = 10
TEXTURES = "textures"  # the name of a folder whose pictures are repeated, not shrunk and cut


class File(NamedTuple):
    path: Path
    width: int
    height: int
    frames: int = 1
    starts: tuple[float, ...] = ()  # of a video: times just before evenly spaced frames
    is_texture: bool = False


class Material(NamedTuple):
    pictures: list[File]  # clean
    videos: list[File]  # clean
    pairs: list[tuple[File, File]]  # before and after

    def split(self) -> tuple["Material", "Material"]:
        """Into the rest and every tenth file of each sort."""
        last = HELD_OUT_EVERY - 1
        rest = ([item for i, item in enumerate(sort) if i % HELD_OUT_EVERY != last] for sort in self)
        return Material._make(rest), Material._make(sort[last::HELD_OUT_EVERY] for sort in self)


def read_picture(path: Path) -> Codes:
    picture = cv2.imread(str(path))
    if picture is None:
        raise ValueError(f"{path}: not a picture")
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.uint8)


def read_frames(video: File, start: int, graph: str, output: list[str]) -> bytes:
    seek = ["-ss", f"{video.starts[start]:.6f}"] if start else []
    return ffmpeg([*seek, "-i", f"file:{video.path}", "-map", "0:v:0", "-vf", graph, *output])


def examine_video(path: Path, clip_frames: int) -> File:
    entries = "stream=width,height:stream_side_data=rotation:format=start_time:packet=pts_time,dts_time,flags"
    query = ["-select_streams", "v:0", "-show_entries", entries, "-of", "json"]
    facts = json.loads(run(["ffprobe", "-v", "error", *query, f"file:{path}"]))
    packets = [packet for packet in facts.get("packets", []) if "D" not in packet["flags"]]
    if len(packets) < clip_frames:
        raise ValueError(f"{path}: a video needs {clip_frames} frames, and this has {len(packets)}")
    origin = float(facts["format"].get("start_time", 0))
    times = sorted(float(packet.get("pts_time", packet.get("dts_time", 0))) - origin for packet in packets)
    starts = times[: len(times) - clip_frames + 1 : len(times) // STARTS + 1]
    stream = facts["streams"][0]
    width, height = stream["width"], stream["height"]
    if any(data.get("rotation", 0) % 180 for data in stream.get("side_data_list", [])):
        width, height = height, width
    return File(path, width, height, len(times), tuple(max(time - 0.002, 0) for time in starts))


def examine(path: Path, clip_frames: int) -> File:
    if path.suffix.lower() not in PICTURES:
        return examine_video(path, clip_frames)
    height, width, _ = read_picture(path).shape
    return File(path, width, height, is_texture=path.parent.name == TEXTURES)


def find(root: Path) -> dict[Path, Path]:
    """By their place below `root`, without the suffix. Hidden files and sidecars are passed over."""
    if not root.exists():
        raise ValueError(f"{root}: no such file or folder")
    if not root.is_dir():
        return {Path(): root}
    found: dict[Path, Path] = {}
    for path in sorted(root.rglob("*")):
        place = path.relative_to(root)
        is_hidden = any(part.startswith(".") for part in place.parts)
        if path.suffix.lower() in PICTURES | VIDEOS and not is_hidden and not path.is_dir():
            found[place if place.with_suffix("") in found else place.with_suffix("")] = path
    if not found:
        raise ValueError(f"{root}: holds no pictures or videos")
    return found


def paired(before: Path, after: Path, clip_frames: int, side: int) -> list[tuple[File, File]]:
    firsts, seconds = find(before), find(after)
    for place in sorted(firsts.keys() ^ seconds.keys()):
        lone, other = (firsts[place], after) if place in firsts else (seconds[place], before)
        raise ValueError(f"{lone}: has no partner in {other}")
    pairs = [(examine(firsts[place], clip_frames), examine(seconds[place], clip_frames)) for place in firsts]
    for first, second in pairs:
        if (first.width, first.height, first.frames) != (second.width, second.height, second.frames):
            sizes = (f"{file.path} is {file.width}x{file.height}x{file.frames}" for file in (first, second))
            raise ValueError("a pair must have one size and length, but " + " and ".join(sizes))
        if min(first.width, first.height) < side:
            raise ValueError(f"{first.path}: smaller than a crop of {side}x{side}; lower --side")
    return pairs


def gather(clean: list[Path], pairs: list[list[Path]], clip_frames: int, side: int) -> Material:
    files = [examine(path, clip_frames) for root in clean for path in find(root).values()]
    return Material(
        [file for file in files if not file.starts],
        [file for file in files if file.starts],
        [pair for before, after in pairs for pair in paired(before, after, clip_frames, side)],
    )
