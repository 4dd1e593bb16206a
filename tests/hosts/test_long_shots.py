"""Seeks that replay too many frames for the quick tests."""

import vapoursynth as vs
from clips import clip_hashes, clip_of, filtered
from program import pattern, program_hashes


def test_a_long_shot_is_searched_to_its_start(model):
    frames, requested = pattern(250, cut=200), set()
    clip = filtered(clip_of(frames, vs.YUV444P8, requested.add), model=str(model))
    wanted = program_hashes(frames, "yuv444p", "-m", model, "--start", "200", count=50)
    assert clip_hashes(clip, [245, 249, 201]) == [wanted[45], wanted[49], wanted[1]]
    assert min(requested - {0}) > 100


def test_without_cuts_a_seek_replays_from_the_first_frame(model):
    frames = pattern(15, cut=10)
    clip = filtered(clip_of(frames, vs.YUV444P8), model=str(model), scene_cut="off")
    wanted = program_hashes(frames, "yuv444p", "-m", model, "--scene-cut", "off")
    assert clip_hashes(clip, [14, 1]) == [wanted[14], wanted[1]]
