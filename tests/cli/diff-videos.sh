#!/bin/bash
# nrtool diff on two videos.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

# grey FILE VALUE...: a 4x4 frame for each value.
grey() {
    local value
    for value in "${@:2}"; do head -c 16 /dev/zero | tr '\0' "\\$(printf %03o "$value")"; done |
        ff -f rawvideo -pix_fmt gray -s 4x4 -i - -c:v ffv1 "$1"
}

test_the_container_and_the_codec_do_not_matter() {
    ff -f lavfi -i testsrc2=64x48:d=1:r=5 -f lavfi -i sine=d=1 a.mp4
    ff -i a.mp4 -an -c:v ffv1 b.mkv
    expect_equal "$(nrtool diff a.mp4 b.mkv)" "PASS: 5 frames bit-exact"
    nrtool diff --json a.mp4 - <b.mkv | jq -e '.equal and .frames == 5 and .kind == "videos" and .version == 1'
}

test_it_gives_the_first_frame_how_many_and_how_much() {
    grey a.mkv 10 20 30 40 50
    grey b.mkv 10 21 30 36 50
    expect_failure 1 'frame 1: it is the first that differs' nrtool diff a.mkv b.mkv >lines
    # 20 log10(255 / 4) = 36.089
    expect_equal "$(cat lines)" \
        "FAIL: 2 of 5 frames differ, first frame 1; samples differ by at most 4; least PSNR 36.08 dB, at frame 3"
    expect_failure 1 'frame 1' nrtool diff --json a.mkv b.mkv >diff.json
    expect_equal "$(jq -c '[.equal, .frames, .differingFrames, .firstDifferingFrame, .difference]' diff.json)" \
        '[false,5,2,1,{"largest":4,"leastPsnr":36.08,"worstFrame":3}]'
}

test_the_psnr_is_ffmpegs() {
    ff -f lavfi -i testsrc2=64x48 -frames:v 1 -pix_fmt yuv420p10le -c:v ffv1 a.mkv
    ff -i a.mkv -vf boxblur=1 -c:v ffv1 b.mkv
    local wanted
    wanted=$(ffmpeg -i a.mkv -i b.mkv -lavfi psnr -f null - 2>&1 | grep -oP 'average:\K[0-9]+\.[0-9]{2}')
    expect_failure 1 . nrtool diff a.mkv b.mkv >lines
    grep -q "least PSNR $wanted dB" lines
}

test_a_shorter_video_fails() {
    grey a.mkv 1 2
    grey b.mkv 1 2 3 4
    expect_failure 1 'b.mkv has frames that a.mkv lacks: 2' nrtool diff a.mkv b.mkv >lines
    expect_equal "$(cat lines)" "FAIL: 2 frames bit-exact; 2 only in the second"
}

test_alpha_counts() {
    printf '\1\2\3\377' >a.raw
    printf '\1\2\3\376' >b.raw
    expect_failure 1 'in its alpha alone' nrtool diff --raw 1x1:rgba a.raw b.raw
    ff -f rawvideo -pix_fmt rgba -s 1x1 -i a.raw a.png -pix_fmt rgb24 opaque.png
    nrtool diff a.png opaque.png
}

test_a_float_that_is_no_number_differs_only_from_another() {
    printf '\0\0\300\177\0\0\0\0' >a.raw
    printf '\0\0\300\177\0\0\0\77' >b.raw
    printf '\0\0\0\0\0\0\0\0' >c.raw
    expect_failure 1 . nrtool diff --json --raw 2x1:grayf32le a.raw b.raw >diff.json
    jq -e '.difference == {largest: 0.5, leastPsnr: 9.03, worstFrame: 0}' diff.json
    expect_failure 1 . nrtool diff --json --raw 2x1:grayf32le a.raw c.raw >diff.json
    jq -e '.differingFrames == 1 and .difference.largest == null' diff.json
}

test_what_cannot_be_compared_is_refused() {
    grey a.mkv 1
    ff -i a.mkv -s 8x4 -c:v ffv1 wide.mkv
    mkdir empty
    expect_failure 1 'a.mkv has "4x4 grey.*wide.mkv has "8x4' nrtool diff a.mkv wide.mkv
    expect_failure 1 'a.mkv is no folder, but empty is a folder' nrtool diff a.mkv empty
    expect_failure 1 'empty: it holds neither' nrtool diff empty empty
    expect_failure 1 'lost.mkv: No such file' nrtool diff a.mkv lost.mkv
    expect_failure 2 'standard input' nrtool diff - -
}

run_tests "$@"
