#!/bin/bash
# OpenEXR as renderers write it.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
# shellcheck source=tests/support/pictures.sh
. "$SOURCE/tests/support/pictures.sh"

exr() {
    python3 "$SOURCE/tests/tools/plain_exr.py" "$@"
}

channel() {
    exr show "$@"
}

header() {
    exrheader "$1" | grep -Ev '^file|^ *(type|chunkCount) '
}

WINDOW=0,0,39,23
COLOUR=('R:half=0.01,0.02,0.3' 'G:half=0.02,0,0.2' 'B:half=0,0.1,0.4')

test_all_else_goes_through() {
    exr make plain.exr -4,-3,43,20 $WINDOW "${COLOUR[@]}" A:half=1 Z:float=1,100,0.1 mist.Y:half=0.1,0,0 \
        diffuse.{R,G,B}:float=0.01,0.01,0.3
    exrstdattr -chromaticities .713 .293 .165 .83 .128 .044 .32168 .33767 -owner us plain.exr in.exr
    filter --strict in.exr out.exr
    expect_log 'main layer'
    expect_same header in.exr out.exr
    for name in A Z mist.Y diffuse.G; do
        expect_same channel in.exr out.exr $name
    done
    expect_same channel in.exr out.exr R -2,-2
    [ "$(channel in.exr R 2,2)" != "$(channel out.exr R 2,2)" ] || fail "the colours did not change"
    refuse 1 'other channels' --strict in.exr out.tif
}

test_samples_are_exact() {
    exr make in.exr $WINDOW $WINDOW R:float=1e4,0.001,-3 G:half=1000,0,-9 B:float=1e-30 A:half=0.0256,0,0
    pass --strict in.exr out.exr
    for name in R G B A; do
        expect_same channel in.exr out.exr $name
    done
}

test_the_frame_is_the_display_window() {
    exr make in.exr 10,4,29,40 8,8,47,31 "${COLOUR[@]}"
    pass in.exr out.tif
    pass -e compression=none out.tif shown.exr
    expect_equal "$(channel shown.exr R 2,0)" "$(channel in.exr R 10,8)"
    expect_equal "$(channel shown.exr R 1,0)" 0.000000
}

test_layers() {
    exr make one.exr $WINDOW $WINDOW View.Combined.{R,G,B}:half=0.5 View.Normal.{X,Y,Z}:float=1
    pass one.exr one.png
    expect_near "$(first_pixel one.png)" '188 188 188' 1
    exr make two.exr $WINDOW $WINDOW View.Combined.{R,G,B}:half=0.5 View.Gloss.{R,G,B}:half=0.25
    refuse 1 'several layers.*--layer: View.Combined, View.Gloss' two.exr out.exr
    refuse 1 "no layer.*'Glass'.*View.Gloss" --layer Glass two.exr out.exr
    filter --layer Gloss two.exr out.exr
    expect_same channel two.exr out.exr View.Combined.R
    [ "$(channel two.exr View.Gloss.R)" != "$(channel out.exr View.Gloss.R)" ] || fail "the layer did not change"
    refuse 2 'for OpenEXR' --layer Gloss one.png out.png
}

test_parts_tiles_and_compressions() {
    exr make colour.exr $WINDOW $WINDOW "${COLOUR[@]}"
    exr make depth.exr $WINDOW $WINDOW Z:float=1,100,0.1
    exrmaketiled -z piz -t 16 16 colour.exr tiled.exr
    exrmultipart -combine -i depth.exr:0::depth tiled.exr:0::beauty -o in.exr
    pass --strict in.exr out.exr
    expect_same header in.exr out.exr
    exrmultipart -separate -i out.exr -o part
    expect_same channel depth.exr part.1.exr Z
    expect_same frame_sums colour.exr part.2.exr
    exrmaketiled -m -z dwaa colour.exr lossy.exr
    pass -e compression=none lossy.exr out.exr
    expect_log 'smaller levels'
    pass out.exr out.png
    pass colour.exr wanted.png
    expect_close wanted.png out.png 40
}

test_luma_and_chroma() {
    exr make colour.exr $WINDOW $WINDOW R:half=0.5 G:half=0.25 B:half=0.125
    pass colour.exr wanted.png
    luma-chroma-exr in.exr 0.5 0.25 0.125
    exrheader in.exr | grep -q 'RY.*sampling 2 2'
    pass --strict in.exr out.exr
    pass out.exr out.png
    expect_near "$(first_pixel out.png)" "$(first_pixel wanted.png)" 1
}

test_grey_stays_grey() {
    exr make in.exr $WINDOW $WINDOW Y:half=0.01,0,0.1 A:half=0.5
    filter in.exr out.exr
    expect_same header in.exr out.exr
}

test_alpha_between_formats() {
    exr make in.exr $WINDOW $WINDOW {R,G,B,A}:half=0.25
    pass in.exr out.png
    expect_equal "$(convert out.png -crop 1x1+0+0 -depth 8 rgba:- | od -An -N4 -tu1 | xargs)" '255 255 255 64'
    pass -e compression=none out.png back.exr
    expect_near "$(channel back.exr R 0,0)" 0.25 0.001
    pass in.exr over-black.ppm
    expect_near "$(first_pixel over-black.ppm)" '137 137 137' 1
}

# ACEScg's (0.6131, 0.0702, 0.0206) is the red of BT.709.
test_aces_becomes_srgb() {
    exr make plain.exr $WINDOW $WINDOW R:float=0.6131 G:float=0.0702 B:float=0.0206
    exrstdattr -chromaticities .713 .293 .165 .83 .128 .044 .32168 .33767 plain.exr in.exr
    pass in.exr out.png
    expect_near "$(first_pixel out.png)" '255 0 0' 2
}

test_motion_layer() {
    skip_if_sanitized
    for frame in 0 1; do
        exr make f$frame.exr $WINDOW $WINDOW "${COLOUR[@]}" Vector.X:half=1.5 Vector.Y:half=1 Vector.{Z,W}:half=9
        python3 -c "import struct, sys; sys.stdout.buffer.write(b'PIEH' + struct.pack('<2i', 40, 24) + 960 * struct.pack('<2f', 3, -2))" >m$frame.flo
    done
    filter --sequence --motion-in m%d.flo f%d.exr a%d.exr
    filter --sequence --motion-layer Vector --motion-scale 2,-2 f%d.exr b%d.exr
    filter --sequence --motion-layer Vector f%d.exr c%d.exr
    cmp a1.exr b1.exr
    ! cmp -s a1.exr c1.exr || fail "the scale has no effect"
    refuse 1 "no layer of vectors.*'Speed'.*Vector" --motion-layer Speed f0.exr out.exr
    refuse 2 'not one number or two' --motion-layer Vector --motion-scale 1,x f0.exr out.exr
    refuse 2 'needs --motion-layer' --motion-scale 1 f0.exr out.exr
}

test_damage() {
    exr make in.exr $WINDOW $WINDOW "${COLOUR[@]}"
    head -c -100 in.exr >short.exr
    refuse 1 'short.exr: .*cut short' short.exr out.exr
}

run_tests "$@"
