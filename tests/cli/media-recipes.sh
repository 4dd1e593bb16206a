#!/bin/bash
# The recipes in examples/recipes.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

recipe() {
    "$SOURCE/examples/recipes/$1" "${@:2}" --route cpu --intensity 0
}

test_pipe() {
    skip_if_sanitized
    ff -i "$(plain_clip)" -vf interlace -flags +ildct -c:v mpeg2video -colorspace bt709 -c:a copy in.mkv
    recipe pipe in.mkv out.mkv
    expect_equal "$(probe out.mkv v:0 stream=color_space,field_order,nb_read_frames -count_frames)" 'bt709 progressive 12'
    expect_same packet_sum in.mkv out.mkv a
}

test_raw_frames() {
    ff "${VIDEO[@]}" -pix_fmt rgb24 -f rawvideo in.rgb
    recipe raw-frames 96x64 24 <in.rgb >out.rgb
    cmp in.rgb out.rgb
}

test_renders() {
    ff "${VIDEO[@]}" -frames:v 3 -start_number 1001 beauty.%04d.exr
    recipe renders beauty.%04d.exr results
    expect_same frame_sums beauty.1003.exr results/beauty.1003.exr
    expect_equal "$(probe results/preview.mp4 v:0 stream=pix_fmt,nb_read_frames -count_frames)" 'yuv420p 3'
}

test_hdr() {
    skip_if_sanitized
    ff "${VIDEO[@]}" -frames:v 2 -pix_fmt yuv420p10le -strict -1 in.y4m
    recipe hdr in.y4m out.mkv
    expect_equal "$(probe out.mkv v:0 stream=pix_fmt,color_space,color_transfer,color_primaries)" \
        'yuv420p10le bt2020nc smpte2084 bt2020'
}

run_tests "$@"
