#!/bin/bash
# Rotation, pixel aspect, odd sizes, interlacing and changes of size.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

test_the_network_sees_it_upright_and_so_do_players() {
    ff "${VIDEO[@]}" -frames:v 2 -qp 0 in.mp4
    for matrix in '0 1 -1 0' '0 -1 1 0' '-1 0 0 -1' '-1 0 0 1' '0 1 1 0'; do
        read -ra words <<<"$matrix"
        with_matrix in.mp4 "${words[@]}"
        ff -i in.mp4 -frames:v 1 -f rawvideo upright.raw
        media-probe planes in.mp4 | cmp - upright.raw
        for out in out.mp4 out.mkv; do
            pass --crf 0 in.mp4 $out
            expect_same frame_sums in.mp4 $out
        done
    done
}

test_rotated_4_2_2() {
    ff "${VIDEO[@]}" -frames:v 1 -pix_fmt yuv422p10le -vf setsar=4/3 -qp 0 in.mov
    with_matrix in.mov 0 1 -1 0
    pass -c libx264 -e qp=0 in.mov out.mov
    expect_same frame_sums in.mov out.mov
    pass -c ffv1 in.mov out.mkv
    expect_equal "$(probe out.mkv v:0 stream=width,height,sample_aspect_ratio,pix_fmt)" '64 96 3:4 yuv440p10le'
}

test_pixel_aspect() {
    ff "${VIDEO[@]}" -frames:v 1 -vf setsar=32/27 in.mp4
    for out in out.mp4 out.mkv out.y4m out.png; do
        pass in.mp4 $out
        expect_equal "$(probe $out v:0 stream=sample_aspect_ratio)" 32:27
    done
}

test_odd_sizes() {
    ff -f lavfi -i testsrc=s=95x63:r=24:d=0.1 -c:v libvpx-vp9 -pix_fmt yuv420p in.webm
    pass in.webm out.mp4
    expect_log 'cannot hold 95x63.*yuv444p'
    expect_equal "$(probe out.mp4 v:0 stream=width,height,pix_fmt)" '95 63 yuv444p'
    pass in.webm out.webm
    expect_equal "$(probe out.webm v:0 stream=width,height,pix_fmt)" '95 63 yuv420p'
    refuse 1 'none.mp4: .*odd size 95x63' --pix-fmt yuv420p in.webm none.mp4
}

test_interlaced_video_stays_so() {
    skip_if_sanitized
    for case in tff:1 bff:0; do
        ff "${VIDEO[@]}" -frames:v 3 -vf "interlace=scan=${case%:*}" -flags +ildct+ilme -c:v mpeg2video in.ts
        for out in out.mp4 out.mkv out.y4m; do
            pass in.ts $out
            expect_log 'interlaced, so its fields are filtered apart; --vf bwdif'
            expect_equal "$(probe $out v:0 frame=interlaced_frame,top_field_first -read_intervals %+#1)" "1 ${case#*:}"
        done
    done
}

test_size_and_format_change_in_mid_stream() {
    ff -f lavfi -i color=0xC83228:s=96x64:d=0.2 a.h264
    ff -f lavfi -i color=0xC83228:s=160x120:d=0.2 b.h264
    ff -f lavfi -i color=0xC83228:s=160x120:d=0.2 -pix_fmt yuv444p10le c.h264
    cat a.h264 b.h264 c.h264 >in.h264
    pass --sequence in.h264 %02d.png
    expect_equal "$(grep -c 'size changes midway to 160x120; the output stays 96x64' log.txt)" 1
    for picture in 06.png 15.png; do
        expect_equal "$(probe $picture v:0 stream=width,height)" '96 64'
        expect_near "$(first_pixel $picture)" '200 50 40' 3
    done
    refuse 1 'size changes midway' --strict --start 8 --frames 1 in.h264 later.mkv
}

test_pictures_past_the_limit() {
    printf 'YUV4MPEG2 W8194 H16 F25:1 C420jpeg\nFRAME\n' >in.y4m
    ff -f lavfi -i color=s=16x8194 -frames:v 1 in.png
    refuse 1 'in.y4m: .*8194x16.*8192' in.y4m out.mkv
    refuse 1 'in.png: .*16x8194.*8192' in.png out.png
}

run_tests "$@"
