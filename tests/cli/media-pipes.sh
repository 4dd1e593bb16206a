#!/bin/bash
# Pipes flow and fail honestly, and a name is only ever a file's.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

test_formats_through_pipes() {
    for format in yuv4mpegpipe nut matroska; do
        uncompressed $format -i "$(plain_clip)" - | pass -f $format - - | cat >out.$format
        expect_same frame_sums "$(plain_clip)" out.$format
    done
    expect_equal "$(probe out.nut a stream=codec_type) $(probe out.matroska a stream=codec_type)" 'audio audio'
    pass "$(plain_clip)" - | cat >default.y4m
    expect_equal "$(head -c 9 default.y4m)" YUV4MPEG2
    pass -f mp4 "$(plain_clip)" - | cat >fragments.mp4
    expect_equal "$(frame_count fragments.mp4)" 24
}

test_fifos_and_descriptors() {
    ff -i "$(plain_clip)" in.y4m
    mkfifo in out
    cat in.y4m >in &
    cat out >fifo.y4m &
    pass in out
    wait
    pass <(cat in.y4m) /dev/fd/3 3>descriptor.y4m
    expect_same frame_sums in.y4m fifo.y4m
    cmp fifo.y4m descriptor.y4m
}

# The input stays open until a whole frame has come out.
test_frames_flow_as_they_come() {
    for format in yuv4mpegpipe nut rawvideo; do
        local raw=()
        [ $format != rawvideo ] || raw=(--raw 96x64:yuv420p)
        uncompressed $format "${VIDEO[@]}" -frames:v 5 in.$format
        mkfifo arrived
        { head -c 40000 in.$format && timeout 30 cat arrived && tail -c +40001 in.$format; } |
            pass "${raw[@]}" -f $format - - | { head -c 9216 && : >arrived && cat; } >out.$format
        rm arrived
    done
    cmp in.rawvideo out.rawvideo
}

test_a_short_last_frame_fails() {
    for format in yuv4mpegpipe nut matroska rawvideo; do
        local raw=()
        [ $format != rawvideo ] || raw=(--raw 96x64:yuv420p)
        uncompressed $format "${VIDEO[@]}" whole
        head -c -3000 whole >short
        refuse 1 'standard input: .*cut short' "${raw[@]}" - out.mkv < <(cat short)
        refuse 1 'short: .*cut short' --strict "${raw[@]}" short out.mkv
    done
    ff -i "$(plain_clip)" -c copy -movflags faststart whole.mp4
    head -c -3000 whole.mp4 >short.mp4
    refuse 1 'short.mp4: .*cut short' --strict short.mp4 out.mkv
}

test_a_full_disk_or_a_closed_pipe_fails() {
    for format in mp4 matroska yuv4mpegpipe image2pipe; do
        expect_failure 1 '/dev/full: No space left' pass -f $format "$(plain_clip)" /dev/full
    done
    local status=0
    ff -f lavfi -i testsrc2=s=320x240:d=2 -c:v mpeg4 in.mkv
    pass in.mkv - | head -c 10 >/dev/null || status=$?
    expect_equal $status 141
}

test_names_are_literal() {
    ff "${VIDEO[@]}" -frames:v 1 in.jpg
    for name in 'pipe:1' 'concat:a|b' 'f%03d*' 'vidéo 映像'; do
        cp "$(plain_clip)" "./$name.mp4"
        cp in.jpg "./$name.jpg"
        pass "$name.mp4" "$name.mkv"
        pass "$name.jpg" "$name.png"
        [[ -s $name.mkv && -s $name.png ]] || fail "no outputs called $name"
    done
}

# Runs under `listen`, which fails if anything connects to $PORT.
name_the_listener() {
    local url=http://127.0.0.1:$PORT/a.ts
    printf '#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n' "$url" >list.m3u8
    printf 'ffconcat version 1.0\nfile list.m3u8\n' >nested.ffconcat
    for name in "$url" "tcp://127.0.0.1:$PORT" list.m3u8 nested.ffconcat; do
        ! "$@" "$name" out.mkv || return 1
    done
    ! "$@" -f mpegts in.mp4 "tcp://127.0.0.1:$PORT"
}

test_no_input_reaches_the_network() {
    cp "$(plain_clip)" in.mp4
    export -f name_the_listener
    listen bash -c 'name_the_listener nrfilter --route cpu --intensity 0'
    # The same playlist does make ffprobe connect.
    expect_failure 99 . listen bash -c 'judge() { env -u http_proxy ffprobe -protocol_whitelist file,http,tcp list.m3u8; }
        name_the_listener judge'
}

test_the_input_is_never_overwritten() {
    cp "$(plain_clip)" in.mp4
    ln in.mp4 link.mp4
    expect_failure 1 'input' pass in.mp4 link.mp4
    expect_failure 1 'input' pass - link.mp4 <in.mp4
    cmp in.mp4 "$(plain_clip)"
}

run_tests "$@"
