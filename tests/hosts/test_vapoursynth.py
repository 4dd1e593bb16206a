import hashlib
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
import vapoursynth as vs
from clips import clip_hashes, clip_of, filtered, planes_of
from program import frame_hash, pattern, program_hashes

core = vs.core


@pytest.fixture
def messages():
    lines = []
    handler = core.add_log_handler(lambda level, line: lines.append((level, line)))
    yield lines
    core.remove_log_handler(handler)


def vspipe_hashes(model, count, cut, order):
    Path("script.vpy").write_text(f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
import vapoursynth as vs
from clips import clip_of
from program import pattern
clip = clip_of(pattern({count}, cut={cut}, chroma_shift=1), vs.YUV420P8)
clip = vs.core.nr.Filter(clip, model={str(model)!r}, route="cpu", exact=True)
vs.core.std.Splice([clip[index] for index in {order}]).set_output()
""")
    output = subprocess.check_output(["vspipe", "-r", "4", "script.vpy", "-"])
    return [hashlib.sha256(frame).hexdigest() for frame in np.frombuffer(output, "u1").reshape(count, -1)]


def test_vspipe_filters_a_clip(model):
    wanted = program_hashes(pattern(2, chroma_shift=1), "yuv420p", "-m", model)
    assert vspipe_hashes(model, 2, None, [0, 1]) == wanted


def test_any_order_of_requests_gives_the_programs_hashes(model):
    frames = pattern(13, cut=9, chroma_shift=1)
    wanted = program_hashes(frames, "yuv420p", "-m", model, "--exact")
    for order in (list(range(13)), random.Random(7).sample(range(13), 13)):
        assert vspipe_hashes(model, 13, 9, order) == [wanted[index] for index in order]
    clip, order = filtered(clip_of(frames, vs.YUV420P8), model=str(model)), [10, 11, 9, 9, 1, 10, 0]
    assert clip_hashes(clip, order) == [wanted[index] for index in order]


def test_without_history_a_seek_filters_one_frame(model):
    frames, requested = pattern(60, chroma_shift=1), set()
    clip = filtered(clip_of(frames, vs.YUV420P8, requested.add), model=str(model), history="off")
    flags = ["--history", "off", "--start", "59"]
    assert clip_hashes(clip, [59]) == program_hashes(frames, "yuv420p", "-m", model, *flags, count=1)
    assert requested == {0, 59}


def test_a_seek_replays_from_the_last_cut_and_no_earlier(model):
    frames, requested = pattern(100, chroma_shift=1) + pattern(4, cut=0, chroma_shift=1), set()
    clip = filtered(clip_of(frames, vs.YUV420P8, requested.add), model=str(model))
    wanted = program_hashes(frames, "yuv420p", "-m", model, "--start", "100", count=4)
    assert clip_hashes(clip, [103, 100]) == [wanted[3], wanted[0]]
    assert min(requested - {0}) > 50


def test_preroll_bounds_a_seek_and_says_that_it_is_not_exact(model, messages):
    frames, requested = pattern(60, chroma_shift=1), set()
    clip = filtered(clip_of(frames, vs.YUV420P8, requested.add), model=str(model), preroll=2)
    wanted = program_hashes(frames, "yuv420p", "-m", model, "--start", "48", "--frames", "3", count=3)
    assert clip_hashes(clip, [50]) == wanted[2:]
    assert min(requested - {0}) == 48
    assert any(level == vs.MESSAGE_TYPE_WARNING and "not exact" in line for level, line in messages)


@pytest.mark.slow
def test_formats_and_colour_properties_are_the_programs(model):
    hdr = ["--in-matrix", "bt2020nc", "--in-transfer", "smpte2084", "--in-primaries", "bt2020"]
    seen = set()
    for clip_format, depth, shift, properties, flags in [
        (vs.YUV420P8, 8, 1, {}, ["yuv420p"]),
        (vs.YUV420P8, 8, 1, {"_Matrix": 1}, ["yuv420p", "--in-matrix", "bt709"]),
        (vs.YUV420P8, 8, 1, {"_Range": 1}, ["yuv420p", "--in-range", "pc"]),
        (vs.YUV420P10, 10, 1, {"_Matrix": 9, "_Transfer": 16, "_Primaries": 9}, ["yuv420p10le", *hdr]),
        (vs.YUV444P16, 16, 0, {"_Matrix": 2, "_Range": 0}, ["yuv444p16le"]),
    ]:
        frames = pattern(1, depth=depth, chroma_shift=shift)
        got = clip_hashes(filtered(clip_of(frames, clip_format, **properties), model=str(model)))
        assert got == program_hashes(frames, *flags, "-m", model), flags
        seen.add(got[0])
    assert len(seen) == 5


@pytest.mark.slow
def test_rgb_grey_and_floats_are_the_programs(model):
    words = pattern(1, depth=16)
    floats = [[plane.astype("f4") / 65535 for plane in planes] for planes in words]
    for clip_format, frames, properties, flags in [
        (vs.RGB24, pattern(1), {}, ["gbrp"]),
        (vs.RGB48, words, {}, ["gbrp16le"]),
        (vs.RGBS, floats, {"_Transfer": 8}, ["gbrpf32le"]),
        (vs.RGBS, floats, {}, ["gbrpf32le", "--in-transfer", "bt709"]),
        (vs.GRAY16, [planes[:1] for planes in words], {"_Range": 1}, ["gray16le"]),
    ]:
        clip = filtered(clip_of(frames, clip_format, **properties), model=str(model))
        # FFmpeg has green first.
        got = [frame_hash(planes[1:] + planes[:1]) for planes in map(planes_of, clip.frames())]
        assert got == program_hashes([f[1:] + f[:1] for f in frames], *flags, "-m", model), flags


@pytest.mark.parametrize("clip_format", [vs.YUV444PS, vs.YUV444PH])
@pytest.mark.slow
def test_float_yuv_is_near_16_bits(model, clip_format):
    source = clip_of(pattern(1, depth=16), vs.YUV444P16)
    wanted = filtered(source, model=str(model))
    got = filtered(source.resize.Point(format=clip_format), model=str(model)).resize.Point(
        format=vs.YUV444P16
    )
    source, wanted, got = (np.array(planes_of(clip.get_frame(0)), float) for clip in (source, wanted, got))
    assert np.abs(got - wanted).mean() < np.abs(wanted - source).mean() / 2


@pytest.mark.slow
def test_options_have_the_programs_names(model):
    frames = pattern(1)
    flags = ["--color-strength", "0", "--intensity", "0.7", "--scene-cut", "0.5", "--no-auto-mask"]
    options = {"color_strength": 0, "intensity": 0.7, "scene_cut": 0.5, "no_auto_mask": True}
    clip = filtered(clip_of(frames, vs.YUV444P8), model=model, **options)
    assert clip_hashes(clip) == program_hashes(frames, "yuv444p", "-m", model, *flags)


def test_each_frame_keeps_its_properties():
    source = core.std.Splice([clip_of(pattern(1), vs.YUV444P8, Mark=index) for index in range(12)])
    assert [frame.props["Mark"] for frame in filtered(source, intensity=0).frames()] == list(range(12))


def test_a_failed_source_frame_spoils_no_later_request(model):
    frames, failures = pattern(24, cut=12), [RuntimeError("a bad sector")]

    def fail_once(index):
        if index == 17 and failures:
            raise failures.pop()

    clip = filtered(clip_of(frames, vs.YUV444P8, fail_once), model=str(model))
    with pytest.raises(vs.Error, match="a bad sector"):
        clip.get_frame(13)
    wanted = program_hashes(frames[:14], "yuv444p", "-m", model, "--start", "12", count=2)
    assert clip_hashes(clip, [13]) == wanted[1:]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"intensity": 3}, "intensity.*0 to 2"),
        ({"model": "absent"}, "absent"),
        ({"model": "a\0b"}, "NUL"),
        ({"preroll": -1}, "preroll"),
        ({"preroll": 4, "exact": True}, "preroll cannot go with exact"),
    ],
)
def test_a_bad_option_fails_at_its_line(options, message):
    with pytest.raises(vs.Error, match=message):
        core.nr.Filter(core.std.BlankClip(), **options)


def test_a_clip_that_cannot_be_filtered_names_the_cause():
    def blank(**arguments):
        return core.std.BlankClip(
            **{"width": 64, "height": 64, "format": vs.YUV420P8, "length": 2, **arguments}
        )

    tagged = blank().std.SetFrameProps
    for clip, message in [
        (core.std.Splice([blank(), blank(width=32)], mismatch=True), "varies"),
        (blank(width=8194), "8192"),
        (blank(format=vs.GRAY32), "32"),
        (blank(format=vs.RGB24).std.SetFrameProps(_Range=0), "limited"),
        (tagged(_Matrix=8), "matrix"),
        (tagged(_Matrix=1) + tagged(_Matrix=6), "frame 2 has another _Matrix"),
    ]:
        with pytest.raises(vs.Error, match=message):
            clip_hashes(filtered(clip, intensity=0))
