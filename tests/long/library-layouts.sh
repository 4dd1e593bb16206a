#!/bin/bash
# The library gives the program's bytes: in every layout, and at the smallest sizes.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"
# shellcheck source=tests/support/library.sh
. "$SOURCE/tests/support/library.sh"

test_planar_layouts() {
    expect_as_program yuv444p12le $YUV444,12
    expect_as_program yuv422p10le $YUV422,10
    expect_as_program yuv420p $YUV420,8
    expect_as_program yuv440p $YUV440,8
    expect_as_program yuv411p $YUV411,8
    expect_as_program yuv410p $YUV410,8
    expect_as_program gray16le $GREY,16
    expect_as_program grayf32le $GREY,32,1
}

test_packed_layouts() {
    expect_as_program rgb24 $RGB,8
    expect_as_program bgr48le $BGR,16
    expect_as_program rgba64le $RGBA,16
    expect_as_program bgra $BGRA,8
    expect_as_program yuyv422 $YUYV,8
    expect_as_program uyvy422 $UYVY,8
    expect_as_program nv12 $NV12,8
    expect_as_program p010le $P010,10
}

# FFmpeg's planes are G, B, R.
test_planar_rgb() {
    local plane=$((${SIZE/x/*}))
    make_raw gbrp
    { tail -c $plane in.raw && head -c $((2 * plane)) in.raw; } | library $RGB_PLANAR,8 >rgb.raw
    { tail -c $((2 * plane)) rgb.raw && head -c $plane rgb.raw; } >library.raw
    filter -q --raw $SIZE:gbrp in.raw - | cmp - library.raw
}

test_colour_codes() {
    expect_as_program yuv420p $YUV420,8,0,2,1 --in-range pc --in-matrix bt709
    expect_as_program yuv420p10le $YUV420,10,0,0,0,0,16 --in-transfer smpte2084
    expect_as_program p010le $P010,10,0,1,9,12,18 --in-matrix bt2020nc --in-primaries smpte432 --in-transfer arib-std-b67
}

test_the_smallest_pictures() {
    for SIZE in 1x1 32x9 3x400; do
        FRAMES=2 expect_as_program yuv420p $YUV420,8
    done
}

run_tests "$@"
