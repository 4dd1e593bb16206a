#!/bin/bash
# The cut detector on real footage.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

IMAGEIO=/usr/lib/python3/dist-packages/imageio/resources/images
OPENCV=/usr/share/doc/opencv-doc/examples/data

# cuts_in CLIP FILTERS: the cuts after those filters, on one line.
cuts_in() {
    ffmpeg -v error -i "$1" -an -vf "$2,scale=384:216" -fps_mode passthrough -pix_fmt yuv444p -f rawvideo - |
        find-cuts 384 216 | xargs
}

# expect_cuts CLIP FILTERS CUTS
expect_cuts() {
    [ -f "$1" ] || skip "needs python3-imageio and opencv-doc"
    local found
    found=$(cuts_in "$1" "$2")
    expect_equal "$found" "$3"
}

test_a_film_has_its_cuts() {
    expect_cuts "$OPENCV/Megamind.avi" null "1 98 154 200"
    expect_cuts "$OPENCV/Megamind.avi" "scale=384:160,noise=alls=40:allf=t,pad=384:216:0:28" "1 98 154 200"
}

test_a_shaken_camera_has_none() {
    skip_if_sanitized
    expect_cuts "$IMAGEIO/cockatoo.mp4" null ""
    expect_cuts "$OPENCV/tree.avi" null ""
}

test_similar_shots_are_cut() {
    expect_cuts "$IMAGEIO/realshort.mp4" "hflip=enable='between(n,10,19)'" "10 20"
    expect_cuts "$IMAGEIO/realshort.mp4" "crop=iw/2:ih/2:'gte(n,12)*iw/8':'gte(n,24)*ih/3'" "12 24"
    expect_cuts "$OPENCV/Megamind.avi" "trim=start_frame=5:end_frame=25,hue=h='180*gte(n,10)':s=3" "10"
}

test_flashes_fades_and_pans_are_not() {
    local clip=$IMAGEIO/realshort.mp4
    expect_cuts "$clip" "eq=brightness=0.6:enable='eq(n,5)+between(n,12,15)'" ""
    expect_cuts "$clip" "drawbox=c=white:t=fill:enable='eq(n,5)+between(n,12,15)'" ""
    expect_cuts "$clip" "fade=in:0:6,fade=out:25:5" ""
    expect_cuts "$clip" "fade=in:2:10:c=white,fade=out:20:3:c=white" ""
    expect_cuts "$clip" "scroll=h=0.15" ""
}

run_tests "$@"
