"""Fetches the files that sources.toml lists. It needs git, and the apt of Debian 12."""

import argparse
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path, PurePath

import cv2
import numpy as np
import tomllib
from common.video import run

SOURCES = Path(__file__).with_name("sources.toml")
SPLITS = ("training", "validation", "test")
# Shrinking averages a photograph's own noise and compression away.
LONGEST_SIDE = 1200

Contents = tuple[list[str], Callable[[str], bytes]]  # the paths, and what reads one


def open_repository(origin: str, downloads: Path) -> Contents:
    name, commit = origin.split("@")
    clone = downloads / name.replace("/", "+")
    if not clone.exists():
        run(["git", "clone", "--bare", "--filter=blob:none", f"https://github.com/{name}", str(clone)])
    git = ["git", "-C", str(clone)]
    paths = run([*git, "ls-tree", "-r", "--name-only", commit]).decode().splitlines()
    return paths, lambda path: run([*git, "show", f"{commit}:{path}"])


def open_package(name: str, downloads: Path) -> Contents:
    root = downloads / name
    if not root.exists():
        if subprocess.run(["apt-get", "-qq", "download", name], cwd=downloads, check=False).returncode:
            raise RuntimeError(f"the package {name} cannot be downloaded; try 'apt-get update' first")
        (package,) = downloads.glob(f"{name}_*.deb")
        run(["dpkg", "-x", str(package), f"{root}.part"])
        Path(f"{root}.part").rename(root)
        package.unlink()
    paths = [str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()]
    return paths, lambda path: (root / path).read_bytes()


def write_for_training(data: bytes, target: Path) -> None:
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    if picture is None or max(picture.shape) <= LONGEST_SIDE:
        target.write_bytes(data)
        return
    scale = LONGEST_SIDE / max(picture.shape)
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    fine = [cv2.IMWRITE_JPEG_QUALITY, 93, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    fine += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    target.with_suffix(".jpg").write_bytes(cv2.imencode(".jpg", picture, fine)[1].tobytes())


def fetch_source(source: dict[str, str], directory: Path, downloads: Path) -> None:
    origin = source["origin"]
    paths, read = open_repository(origin, downloads) if "@" in origin else open_package(origin, downloads)
    paths = [path for path in paths if path.startswith(source.get("folder", ""))]
    for folder in (key for key in source if key.startswith(SPLITS)):
        (directory / folder).mkdir(parents=True, exist_ok=True)
        for pattern in source[folder].split():
            matches = [path for path in paths if PurePath(path).match(pattern)]
            if not matches:
                raise RuntimeError(f"{origin} has no {pattern}")
            for path in matches:
                target = directory / folder / "-".join(PurePath(path).parts[-len(PurePath(pattern).parts) :])
                if folder == "training":
                    write_for_training(read(path), target)
                else:
                    target.write_bytes(read(path))


def fetch(directory: Path, downloads: Path) -> None:
    """`directory` appears only when it is whole."""
    partial = directory.with_name(directory.name + ".part")
    shutil.rmtree(partial, ignore_errors=True)
    downloads.mkdir(parents=True, exist_ok=True)
    for source in tomllib.loads(SOURCES.read_text())["source"]:
        print("fetching from", source["origin"], flush=True)
        fetch_source(source, partial, downloads)
    partial.rename(directory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="gets training/, validation/ and test/")
    parser.add_argument("downloads", type=Path, help="keeps the packages and repositories, about 2 GB")
    options = parser.parse_args()
    if options.directory.exists():
        parser.error(f"{options.directory} exists")
    try:
        fetch(options.directory, options.downloads)
    except (OSError, RuntimeError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
