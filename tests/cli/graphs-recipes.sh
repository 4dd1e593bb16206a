#!/bin/bash
# The recipes in examples/recipes that have graphs, times or fields.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"
# shellcheck source=tests/support/dvd.sh
. "$SOURCE/tests/support/dvd.sh"

recipe() { "$SOURCE/examples/recipes/$1" "${@:2}" --route cpu --intensity 0; }
video_facts() { ffprobe -v error -select_streams v -count_frames -show_entries "stream=$2" -of csv=p=0 "$1"; }

test_dvd() {
    make_rip 96x64 90
    HEIGHT=72 expect_dvd 128x72 180 --intensity 0
}

test_tone_map() {
    need_filter zscale
    make_clip in.mkv 2 -pix_fmt yuv420p10le -colorspace bt2020nc -color_trc arib-std-b67 -color_primaries bt2020 -c:v ffv1
    recipe tone-map in.mkv out.mkv
    expect_equal "$(video_facts out.mkv pix_fmt,color_space,color_transfer,color_primaries)" yuv420p,bt709,bt709,bt709
}

test_preview() {
    make_clip in.mp4 50
    recipe preview in.mp4 0:01 0:01.2 out.mp4
    expect_equal "$(video_facts out.mp4 width,nb_read_frames)" 192,5
}

test_interlaced() {
    make_clip in.mp4 2
    FIRST=bff recipe interlaced in.mp4 out.mp4 --hashes hashes.txt
    grep -e --fields=apart hashes.txt
    expect_equal "$(ffprobe -v error -select_streams v -show_entries frame=interlaced_frame,top_field_first \
        -of default=nw=1:nk=1 out.mp4 | xargs)" '1 0 1 0'
}

run_tests "$@"
