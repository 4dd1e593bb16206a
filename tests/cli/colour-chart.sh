#!/bin/bash
# A model whose head is a known constant must change a chart as the formulas say, to one code.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

head=(0.25 -0.125 0.5)
make-model "$SCRATCH/constant" constant "${head[@]}" 0

# filter_chart MATRIX RANGE DEPTH TRANSFER PRIMARIES
filter_chart() {
    local format=yuv420p tags=(-colorspace "$1" -color_range "$2" -color_trc "$4" -color_primaries "$5")
    [ "$3" = 8 ] || format=yuv420p$3le
    colour-chart "${@:1:4}" |
        ffmpeg -v error -f rawvideo -s 128x128 -pix_fmt "$format" "${tags[@]}" -i - "${tags[@]}" -c:v ffv1 in.mkv
    nrfilter -q -m "$SCRATCH/constant" --route cpu -c ffv1 in.mkv out.mkv
    ffmpeg -v error -i out.mkv -f rawvideo out.yuv
    colour-chart "${@:1:4}" "${head[@]}" <out.yuv
}

test_bt601() {
    filter_chart smpte170m tv 8 smpte170m smpte170m
    expect_failure 1 'codes off' colour-chart bt709 tv 8 bt709 "${head[@]}" <out.yuv
}

test_bt709() {
    filter_chart bt709 tv 8 bt709 bt709
}

test_full_range() {
    filter_chart bt709 pc 8 bt709 bt709
}

test_ten_bits() {
    filter_chart bt709 tv 10 bt709 bt709
}

test_sixteen_bits() {
    filter_chart bt709 tv 16 bt709 bt709
}

test_pq_keeps_a_highlight_and_a_wide_colour() {
    filter_chart bt2020nc tv 10 smpte2084 bt2020
}

test_hlg() {
    filter_chart bt2020nc tv 10 arib-std-b67 bt2020
}

run_tests "$@"
