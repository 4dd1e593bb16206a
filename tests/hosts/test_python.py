import importlib.resources
import itertools
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import nrfilter
import numpy as np
import pytest
from program import frame_hash, pattern, program_hashes


def pictures(count, cut=None, depth=8):
    return [np.dstack(planes) for planes in pattern(count, cut, depth)]


def process(frames, **options):
    return list(nrfilter.process(frames, **{"route": "cpu", **options}))


def packed(frames):
    return [[frame] for frame in frames]


def as_gbr_planes(frames):
    return [[frame[..., 1], frame[..., 2], frame[..., 0]] for frame in frames]


def hashes(frames):
    return [frame_hash(planes) for planes in frames]


def test_a_clip_with_a_cut_has_the_programs_hashes(model):
    frames = pictures(8, cut=4)
    wanted = program_hashes(packed(frames), "rgb24", "-m", model, "--exact")
    assert hashes(packed(process(iter(frames), model=model, exact=True))) == wanted
    uncut = hashes(packed(process(frames[:5], model=model, scene_cut="off")))
    assert uncut[:4] == wanted[:4]
    assert uncut[4] != wanted[4]


def test_the_built_in_model_is_the_default():
    frames = pictures(1)
    assert hashes(packed(process(frames))) == program_hashes(packed(frames), "rgb24")


@pytest.mark.slow
def test_options_have_the_programs_names(model):
    frames = pictures(1)
    flags = [
        "--color-strength",
        "0",
        "--intensity",
        "0.7",
        "--seed",
        "5",
        "--no-auto-mask",
        "--style",
        "natural",
    ]
    options = {
        "color_strength": 0,
        "intensity": np.float32(0.7),
        "seed": 5,
        "no_auto_mask": True,
        "style": "natural",
    }
    results = process(frames, model=str(model), tone=None, queue_depth=1, **options)
    assert hashes(packed(results)) == program_hashes(packed(frames), "rgb24", "-m", model, *flags)


@pytest.mark.slow
def test_each_kind_of_array_has_the_programs_hashes(model):
    bytes_, words, tens = pictures(1), pictures(1, depth=16), pictures(1, depth=10)
    floats = [frame.astype("f4") / 30000 for frame in words]
    with_alpha = [np.dstack([frame, frame[..., 0]]) for frame in bytes_]
    hdr = ["--in-transfer", "smpte2084", "--in-primaries", "bt2020"]
    for frames, options, laid_out, flags in [
        (words, {}, packed, ["rgb48le"]),
        (words, {"transfer": "pq", "primaries": "bt2020"}, packed, ["rgb48le", *hdr]),
        (tens, {"depth": 10}, as_gbr_planes, ["gbrp10le"]),
        (floats, {}, as_gbr_planes, ["gbrpf32le"]),
        (floats, {"transfer": "srgb"}, as_gbr_planes, ["gbrpf32le", "--in-transfer", "iec61966-2-1"]),
        (bytes_, {"bgr": True}, packed, ["bgr24"]),
        (with_alpha, {}, packed, ["rgba"]),
        ([frame[..., 0] for frame in bytes_], {}, packed, ["gray"]),
    ]:
        results = process(frames, model=model, **options)
        assert [(r.shape, r.dtype) for r in results] == [(f.shape, f.dtype) for f in frames]
        assert hashes(laid_out(results)) == program_hashes(laid_out(frames), *flags, "-m", model), flags


def test_the_layout_in_memory_does_not_matter(model):
    frame = pictures(1, depth=16)[0]
    wanted = process([frame], model=model)[0]
    assert not np.array_equal(wanted, frame)
    for same in (np.asfortranarray(frame), frame[::-1, :, ::-1].copy()[::-1, :, ::-1], frame.astype(">u2")):
        assert np.array_equal(process([same], model=model)[0], wanted)


@pytest.mark.parametrize("kind", ["f2", "f8"])
@pytest.mark.slow
def test_other_floats_are_near_float32(model, kind):
    frame = (pictures(1)[0] / 255).astype(kind)
    result = process([frame], model=model)[0]
    assert result.dtype == kind
    assert np.allclose(result, process([frame.astype("f4")], model=model)[0], atol=1e-3)


def test_it_streams_and_the_source_may_reuse_its_array():
    frames, taken = pictures(30), []

    def source():
        reused = np.empty_like(frames[0])
        for index in itertools.count():
            taken.append(index)
            reused[:] = frames[index % 30]
            yield reused

    results = list(itertools.islice(nrfilter.process(source(), route="cpu", intensity=0), 30))
    assert np.array_equal(results, frames)
    assert len(taken) < 45


def test_a_whole_clip_may_be_one_array_or_nothing():
    frames = np.stack(pictures(3))
    assert np.array_equal(process(frames, intensity=0), frames)
    assert process([]) == []


def test_other_threads_run_meanwhile(model):
    """With the interval this long, another thread runs only if the library's call gives up the GIL."""
    ticks, stop = [], threading.Event()

    def tick():
        while not stop.is_set():
            ticks.append(None)
            time.sleep(0.001)

    results = nrfilter.process(pictures(2), model=model, route="cpu", threads=1, warmup=0)
    next(results)
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(100)
    thread.start()
    before = len(ticks)
    next(results)
    during = len(ticks) - before
    stop.set()
    thread.join()
    sys.setswitchinterval(interval)
    assert during > 0


@pytest.mark.slow
def test_two_streams_run_on_two_threads(model):
    frames = pictures(2)
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(lambda seed: process(frames, model=model, seed=seed), [1, 2]))
    assert np.array_equal(together[1], process(frames, model=model, seed=2))
    assert not np.array_equal(*together)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"intensity": 3}, "intensity.*0 to 2"),
        ({"intensity": float("nan")}, "intensity"),
        ({"colour": 1}, "colour"),
        ({"style": "loud"}, "natural"),
        ({"model": "a\0b"}, "NUL"),
        ({"transfer": "gamma"}, "srgb"),
        ({"depth": 17}, "depth"),
    ],
)
def test_a_bad_option_is_refused_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        nrfilter.process([], **options)


@pytest.mark.parametrize(
    ("frames", "options", "kind", "message"),
    [
        (np.zeros((8, 8, 3), "u1"), {}, ValueError, "put a picture in a list"),
        ([np.zeros((3, 8, 8), "u1")], {}, ValueError, "shape"),
        ([np.zeros((0, 8, 3), "u1")], {}, ValueError, "8x0"),
        ([np.zeros((1, 8193, 3), "u1")], {}, ValueError, "8192"),
        ([np.zeros((8, 8, 3), "i8")], {}, TypeError, "int64"),
        ([np.zeros((8, 8, 3), "u1"), np.zeros((8, 9, 3), "u1")], {}, ValueError, "frame 1"),
        ([np.zeros((8, 8, 3), "u1"), None], {}, ValueError, "frame 1"),
        ([np.full((8, 8, 3), 1024, "u2")], {"depth": 10}, ValueError, "1024"),
        ([np.zeros((8, 8, 3), "u1")], {"depth": 10}, ValueError, "depth"),
        ([np.zeros((8, 8, 3), "u1")], {"model": "absent"}, nrfilter.Error, "absent"),
        ([np.zeros((8, 8, 3), "u1")], {"route": "tensor", "device": 255}, nrfilter.UnavailableError, "."),
    ],
)
def test_a_failure_names_its_cause(frames, options, kind, message):
    with pytest.raises(kind, match=message):
        process(frames, intensity=0, **options)


def test_a_broken_source_loses_no_frame(model):
    frames, results = pictures(2), []

    def source():
        yield from frames
        raise OSError("the camera has gone")

    with pytest.raises(OSError, match="camera"):
        results.extend(nrfilter.process(source(), route="cpu", model=model))
    assert np.array_equal(results, process(frames, model=model))


def test_the_librarys_warnings_are_pythons():
    with pytest.warns(RuntimeWarning, match="style") as caught:
        process(pictures(1), style="natural")
    assert caught[0].filename == __file__


def test_an_abandoned_stream_ends_its_threads():
    before = len(os.listdir("/proc/self/task"))
    results = nrfilter.process(pictures(20), route="cpu", intensity=0, threads=3)
    next(results)
    assert len(os.listdir("/proc/self/task")) > before
    del results
    deadline = time.monotonic() + 10
    while len(os.listdir("/proc/self/task")) > before:
        assert time.monotonic() < deadline


def test_the_package_is_typed_and_has_the_programs_version():
    assert importlib.resources.files("nrfilter").joinpath("py.typed").is_file()
    assert subprocess.check_output(["nrfilter", "--version"], text=True).split()[1] == nrfilter.__version__
