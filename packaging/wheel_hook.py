"""Runs configure and make for pip, and puts the library and the VapourSynth plugin in the wheel.

NRFILTER_CONFIGURE holds options for configure. NRFILTER_BUILD names a configured folder to build in instead.
"""

import importlib.util
import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "libnrfilter.so.1"
PLUGIN = "nrfilter-vapoursynth.so"


def vapoursynth_headers() -> Path | None:
    package = importlib.util.find_spec("vapoursynth")
    folder = Path(package.origin).with_name("include") if package and package.origin else None
    return folder if folder and folder.is_dir() else None


class WheelHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("nrfilter holds compiled code, so it has no editable install; leave out -e")
        self.scratch = tempfile.TemporaryDirectory()
        given = os.environ.get("NRFILTER_BUILD")
        build = Path(given).resolve() if given else self.configure(Path(self.scratch.name))
        files = {LIBRARY: f"nrfilter/{LIBRARY}"}
        make = ["make", "-s", f"-j{len(os.sched_getaffinity(0))}"]
        # Nothing here uses Python's C interface. But a wheel without the plugin must not fit a Python for
        # which there is a VapourSynth.
        python = f"cp{sys.version_info.major}{sys.version_info.minor}"
        if headers := vapoursynth_headers():
            files[PLUGIN] = f"vapoursynth/plugins/{PLUGIN}"
            make.append(f"VAPOURSYNTH_CFLAGS=-isystem {shlex.quote(str(headers))}")
            python = "py3"
        elif sys.version_info >= (3, 12):
            raise ValueError("VapourSynth's headers are missing; pip install 'vapoursynth>=74' brings them")
        subprocess.run([*make, *files], cwd=build, check=True)
        build_data["force_include"].update({str(build / name): place for name, place in files.items()})
        build_data["pure_python"] = False
        build_data["tag"] = f"{python}-none-{sysconfig.get_platform().replace('-', '_').replace('.', '_')}"

    def configure(self, build: Path) -> Path:
        # Through a link, since make cannot handle a path with spaces.
        (build / "source").symlink_to(self.root)
        options = shlex.split(os.environ.get("NRFILTER_CONFIGURE", ""))
        environment = {"CFLAGS": "-O2", **os.environ}
        command = ["sh", "source/configure", "--disable-programs", *options]
        if subprocess.run(command, cwd=build, env=environment, check=False).returncode:
            sys.exit(
                "Install what is named above, or give configure options, as in NRFILTER_CONFIGURE=--disable-ptx"
            )
        return build

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
