#!/bin/bash
# Inputs that are made of several files.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

# Three members of a second each, in the folder $1. The rest are ffmpeg's options for the output.
make_playlist() {
    mkdir "$1"
    [ -e "$SCRATCH/long.mp4" ] || ff -f lavfi -i testsrc2=s=96x64:r=8:d=3 -f lavfi -i sine=d=3:r=8000 -g 8 "$SCRATCH/long.mp4"
    ff -i "$SCRATCH/long.mp4" -c copy "${@:2}"
}

# expect_files PLAYLIST: it names all else that is in its folder.
expect_files() {
    expect_equal "$(media-probe files "$1" | sort)" "$(find "$(dirname "$1")" -type f ! -samefile "$1" | sort)"
}

test_every_member_is_found() {
    make_playlist hls -hls_time 1 -hls_list_size 0 -hls_segment_type fmp4 -master_pl_name all.m3u8 -b:v 1M hls/a.m3u8
    sed -i 's/$/\r/' hls/a.m3u8
    expect_files hls/all.m3u8
    make_playlist 'dash[1]' -seg_duration 1 'dash[1]/a.mpd'
    expect_files 'dash[1]/a.mpd'
    make_playlist single -single_file 1 single/a.mpd
    expect_files single/a.mpd
    make_playlist list -use_template 0 -seg_duration 1 list/a.mpd
    mkdir list/below
    mv list/*.m4s list/below
    sed -i 's|<Period [^>]*>|&<BaseURL>below/</BaseURL>|' list/a.mpd
    expect_files list/a.mpd

    printf "ffconcat version 1.0\n# file no.mp4\n  file 'a b.mp4'\nfile hls/all.m3u8\nfile ./self\n" >self
    expect_equal "$(media-probe files self | head -n 4 | paste -sd,)" 'a b.mp4,hls/all.m3u8,./self,hls/a.m3u8'
    expect_equal "$(media-probe files "$SCRATCH/long.mp4")" ''
}

test_a_missing_or_cut_member_is_told() {
    make_playlist hls -hls_time 1 -hls_list_size 0 hls/a.m3u8
    make_playlist dash -seg_duration 1 dash/a.mpd
    ff -i "$SCRATCH/long.mp4" -c copy whole.mkv
    cp whole.mkv part.mkv
    printf 'ffconcat version 1.0\nfile part.mkv\nfile whole.mkv\n' >list.ffconcat
    for list in hls/a.m3u8 dash/a.mpd list.ffconcat; do
        pass --strict -f null $list -
    done
    rm hls/a1.ts dash/chunk-stream0-00002.m4s
    truncate -s -3000 part.mkv
    pass hls/a.m3u8 out.mkv
    expect_log 'warning.*its member a1.ts is missing'
    expect_equal "$(frame_count out.mkv)" 16
    refuse 1 'a1.ts is missing' --strict hls/a.m3u8 strict.mkv
    refuse 1 'missing' --strict dash/a.mpd strict.mkv
    refuse 1 'part.mkv is cut short' --strict list.ffconcat strict.mkv
}

test_dash_that_libav_would_misread_is_refused() {
    make_playlist single -single_file 1 -seg_duration 1 single/a.mpd
    refuse 1 'a.mpd: .*byte ranges; give the media file' single/a.mpd out.mkv
    pass --strict -f null single/a-stream0.mp4 -
    make_playlist periods periods/a.mpd
    sed s/static/dynamic/ periods/a.mpd >periods/live.mpd
    refuse 1 'live DASH' periods/live.mpd out.mkv
    sed -zi 's|<Period.*</Period>|&&|' periods/a.mpd
    refuse 1 'one of its 2 DASH periods' periods/a.mpd out.mkv
    printf 'ffconcat version 1.0\nfile periods/a.mpd\n' >list.ffconcat
    refuse 1 'one of its 2 DASH periods' list.ffconcat out.mkv
}

test_a_fragment_that_is_left_out_where_the_clock_goes_back_is_told() {
    make_playlist hls -hls_time 1 -hls_list_size 0 -hls_segment_type fmp4 hls/a.m3u8
    { grep -v ENDLIST hls/a.m3u8 && echo '#EXT-X-DISCONTINUITY' && sed -n '/MAP/,$p' hls/a.m3u8; } >hls/twice.m3u8
    cat hls/init.mp4 hls/a?.m4s >once.mp4
    cat once.mp4 hls/a0.m4s >again.mp4
    pass --strict -f null once.mp4 -
    refuse 1 'missing .*: the clock goes back' --strict hls/twice.m3u8 out.mkv
    refuse 1 'missing .*: the clock goes back' --strict again.mp4 out.mkv
}

test_members_that_count_time_differently_are_refused() {
    local name
    ff -i "$SCRATCH/long.mp4" -c copy a.mp4 -c copy -video_track_timescale 90000 b.mp4
    printf 'ffconcat version 1.0\nfile a.mp4\nfile b.mp4\n' >list.ffconcat
    refuse 1 'b.mp4 counts time in 1/90000 s.*Matroska' list.ffconcat out.mkv
    for name in a b; do
        ff -i $name.mp4 -c copy $name.mkv
    done
    sed -i s/mp4/mkv/ list.ffconcat
    pass --strict list.ffconcat out.mkv
    expect_equal "$(frame_count out.mkv)" 48
}

test_a_playlist_that_was_never_closed_is_read_whole() {
    skip_if_sanitized
    ff -f lavfi -i testsrc2=s=96x64:r=8:d=5 -g 8 -hls_time 1 -hls_list_size 0 -hls_flags omit_endlist a.m3u8
    pass --strict a.m3u8 out.mkv
    expect_equal "$(frame_count out.mkv)" 40
}

run_tests "$@"
