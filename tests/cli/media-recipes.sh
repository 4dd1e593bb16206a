#!/bin/bash
# The recipes in examples/recipes.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

recipe() {
    "$SOURCE/examples/recipes/$1" "${@:2}" --route cpu --intensity 0
}

# Interlaced and tagged as HDR, with two sounds, subtitles and an attachment.
make_film() {
    printf '1\n00:00:00,100 --> 00:00:00,800\nhello\n' >text.srt
    ff -i "$(plain_clip)" -i text.srt -map 0 -map 0:a -map 1 -vf interlace,setparams=colorspace=bt2020nc:color_trc=smpte2084 \
        -flags +ildct -c copy -c:v mpeg2video -attach text.srt -metadata:s:t mimetype=text/plain in.mkv
}

expect_whole_film() {
    expect_equal "$(probe "$1" v:0 stream=color_space,color_transfer)" 'bt2020nc smpte2084'
    expect_same probe in.mkv "$1" '' stream=codec_type
    expect_same packet_sum in.mkv "$1" a:1
    expect_same packet_sum in.mkv "$1" s
}

test_pipe() {
    skip_if_sanitized
    make_film
    recipe pipe in.mkv out.mkv
    expect_equal "$(probe out.mkv v:0 stream=field_order,nb_read_frames -count_frames)" 'progressive 12'
    expect_whole_film out.mkv
    ff -i in.mkv -map 0 -map -0:t -c copy -c:s mov_text -timecode 01:00:00:00 in.mov
    recipe pipe in.mov out.mov
    expect_same probe in.mov out.mov '' stream=codec_type
}

test_the_pipes_of_the_manual() {
    skip_if_sanitized
    make_film
    local commands=(
        "$(sed -n '/^ffmpeg -i in.mkv/,/out.mkv/{ s/\\e/\\/; s/1280/128/; p }' "$SOURCE/man/nrfilter.1")"
    )
    for command in "${commands[@]}"; do
        bash -o pipefail -c "${command//nrfilter/nrfilter --route cpu --intensity 0}"
        expect_whole_film out.mkv
        rm out.mkv
    done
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
    recipe renders beauty.%04d.exr results -y --vf crop=iw/2:ih
    expect_equal "$(probe results/preview.mp4 v:0 stream=width)" 48
}

test_hdr() {
    skip_if_sanitized
    ff "${VIDEO[@]}" -frames:v 2 -pix_fmt yuv420p10le -strict -1 in.y4m
    recipe hdr in.y4m out.mkv
    expect_equal "$(probe out.mkv v:0 stream=pix_fmt,color_space,color_transfer,color_primaries)" \
        'yuv420p10le bt2020nc smpte2084 bt2020'
}

test_folder_web_and_side_by_side() {
    mkdir -p in/day1
    ff -i "$(plain_clip)" -frames:v 2 -pix_fmt yuv422p10le -c:v ffv1 in/day1/a.mkv
    echo words >in/notes.txt
    recipe folder in out 2>&1 | grep '1 filtered, 0 skipped, 0 failed, 1 passed over'
    expect_equal "$(frame_count out/day1/a.mkv)" 2
    recipe web in/day1/a.mkv web.mp4
    expect_equal "$(probe web.mp4 v:0 stream=codec_name,pix_fmt) $(grep -aoE 'moov|mdat' web.mp4 | xargs)" 'h264 yuv420p moov mdat'
    recipe side-by-side web.mp4 both.mp4
    expect_equal "$(probe both.mp4 v:0 stream=width)" 192
}

test_decode_on_gpu() {
    recipe decode-on-gpu "$(plain_clip)" out.nut -c rawvideo 2>&1 | grep -e --hwdec
    expect_same frame_sums "$(plain_clip)" out.nut
}

run_tests "$@"
