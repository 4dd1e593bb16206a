#!/bin/bash
# The library gives the program's bytes: in every layout, at any size, and in any locale.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

# NrLayout's values.
YUV444=1 YUV422=2 YUV420=3 YUV440=4 YUV411=5 YUV410=6 RGB_PLANAR=7 GREY=8 RGB=9 BGR=10 RGBA=11 BGRA=12
YUYV=13 UYVY=14 NV12=15 P010=16

# make_raw PIXFMT [FRAMES]: writes in.raw, of $SIZE.
SIZE=36x20
make_raw() {
    ff -f lavfi -i "testsrc2=s=96x64,format=yuv444p,scale=$SIZE" -frames:v "${2:-1}" -pix_fmt "$1" -f rawvideo in.raw
}

# library FORMAT [NAME VALUE]...: FORMAT is NrFormat's members from `layout` on.
library() { library-filter "${SIZE/x/,},$1" model "$NRFILTER_MODEL" route cpu "${@:2}"; }

# expect_as_program PIXFMT FORMAT [NRFILTER-OPTION]...
expect_as_program() {
    make_raw "$1" "${FRAMES:-1}"
    library "$2" <in.raw >library.raw
    filter -q --raw "$SIZE:$1" "${@:3}" in.raw - >program.raw
    cmp library.raw program.raw || fail "$SIZE $*"
    ! cmp -s library.raw in.raw || fail "$SIZE $*: nothing was filtered"
}

test_planar_layouts() {
    skip_if_sanitized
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
    skip_if_sanitized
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
    local raw=(-f rawvideo -s "$SIZE" -pix_fmt gbrp)
    make_raw gbrp
    ff "${raw[@]}" -i in.raw -vf shuffleplanes=2:0:1 -f rawvideo - | library $RGB_PLANAR,8 |
        ff "${raw[@]}" -i - -vf shuffleplanes=1:2:0 -f rawvideo library.raw
    filter -q --raw $SIZE:gbrp in.raw - | cmp - library.raw
}

test_colour_codes() {
    skip_if_sanitized
    expect_as_program yuv420p $YUV420,8,0,2,1 --in-range pc --in-matrix bt709
    expect_as_program yuv420p10le $YUV420,10,0,0,0,0,16 --in-transfer smpte2084
    expect_as_program p010le $P010,10,0,1,9,12,18 --in-matrix bt2020nc --in-primaries smpte432 --in-transfer arib-std-b67
}

test_the_smallest_pictures() {
    skip_if_sanitized
    for SIZE in 1x1 32x9 3x400; do
        FRAMES=2 expect_as_program yuv420p $YUV420,8
    done
}

test_a_host_s_locale_changes_nothing() {
    [ -e /usr/share/i18n/locales/de_DE ] || skip "there are no locale sources (Debian package: locales)"
    localedef -i de_DE -f ISO-8859-1 ./de_DE
    expect_equal "$(LOCPATH=$PWD LC_ALL=de_DE locale decimal_point)" ,
    make_raw yuv420p
    LOCPATH=$PWD LC_ALL=de_DE library $YUV420,8 intensity 0.5 <in.raw >library.raw
    filter -q --raw $SIZE:yuv420p --intensity 0.5 in.raw - | cmp - library.raw
}

# Without a network the filter has no room for vectors.
test_given_motion_with_intensity_0() {
    make_raw gray
    { printf 'PIEH\x24\0\0\0\x14\0\0\0' && head -c $((36 * 20 * 8)) /dev/zero; } >0.flo
    plain --raw $SIZE:gray --motion-in %d.flo in.raw - | cmp - in.raw
}

run_tests "$@"
