#!/bin/bash
# Every frame comes out, at its own time, and the other streams keep in step.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

expect_times_kept() {
    pass "$1" "$2"
    expect_near "$(frame_times "$2")" "$(frame_times "$1")" "${3:-0}"
}

test_every_frame_and_every_packet_of_sound() {
    for out in out.mp4 out.mkv out.mov; do
        expect_times_kept "$(plain_clip)" $out
        expect_same packet_sum "$(plain_clip)" $out a
        expect_no_warning
    done
}

test_variable_rate() {
    ff "${VIDEO[@]}" -vf "select='lt(n,9)+not(mod(n,5))'" -fps_mode vfr in.mkv
    expect_equal "$(frame_count in.mkv)" 12
    for out in out.mkv out.mp4 out.webm out.nut; do
        expect_times_kept in.mkv $out
    done
    pass -c mpeg2video in.mkv mpeg2.mkv
    expect_same frame_times in.mkv mpeg2.mkv
    pass in.mkv out.y4m
    expect_log 'variable frame rate.*-f matroska'
}

# The moment at which the picture turns white, in frames.
first_white_frame() {
    ff -i "$1" -map 0:v -fps_mode passthrough -vf scale=1:1 -pix_fmt gray -f rawvideo - | od -An -v -tu1 -w1 |
        awk '$1 > 128 && !seen++ { print NR - 1 }'
}

# A flash and a beep at 1 s, of 2 s. Every fifth frame is missing, and so are those from 0.4 s to 0.8 s.
make_flash_and_beep() {
    ff -f lavfi -i "color=s=96x64:r=25:d=2,negate=enable='gte(t,1)',select='not(eq(mod(n,5),2)+between(n,10,19))'" \
        -f lavfi -i 'aevalsrc=gte(t\,1)*sin(3000*t):s=44100:d=2' -fps_mode vfr -c:v ffv1 -c:a pcm_s16le "$@"
}

test_variable_rate_into_a_container_that_counts_frames() {
    skip_if_sanitized
    make_flash_and_beep in.mkv
    pass in.mkv out.y4m
    pass --resume --checkpoint 0.01 in.mkv resumed.y4m
    pass --resume --checkpoint 0.01 -c prores_ks in.mkv resumed.mxf
    pass in.mkv out.mxf
    expect_log 'warning.*mxf cannot hold a variable frame rate, so frames are repeated'
    for out in {out,resumed}.{y4m,mxf}; do
        expect_equal "$(frame_count "$out") $(first_white_frame "$out")" '50 25'
    done
    expect_near "$(beep_time out.mxf) $(beep_time resumed.mxf)" '1 1' 0.005
    refuse 1 'variable frame rate' --strict in.mkv strict.mxf
    refuse 1 'only if each frame stands alone' --resume in.mkv refused.mxf
}

test_late_streams_into_a_container_that_counts() {
    skip_if_sanitized
    ff -f lavfi -i "color=s=96x64:r=25:d=1,negate=enable='gte(t,0.4)'" -c:v ffv1 video.mkv
    ff -f lavfi -i 'aevalsrc=gte(t\,0.4)*sin(3000*t):s=48000:d=1' sound.wav
    ff -itsoffset 0.2 -i video.mkv -i sound.wav -c copy late-video.mkv
    ff -i video.mkv -itsoffset 0.2 -i sound.wav -c copy late-sound.mkv
    pass --strict late-video.mkv out.mxf
    pass --strict --resume late-video.mkv resumed.mxf
    expect_near "$(first_white_frame out.mxf) $(first_white_frame resumed.mxf) $(beep_time out.mxf)" '15 15 0.4' 0.005
    for out in out.mxf out.avi; do
        pass --strict late-sound.mkv $out
        expect_near "$(first_white_frame $out) $(beep_time $out)" '10 0.6' 0.005
    done
}

test_sound_that_ends_first() {
    skip_if_sanitized
    ff "${VIDEO[@]}" -f lavfi -i sine=d=0.4 in.mp4
    expect_times_kept in.mp4 out.mp4
}

test_late_video_and_late_sound() {
    skip_if_sanitized
    ff -i "$(plain_clip)" -itsoffset 0.3 -i "$(plain_clip)" -map 1:v -map 0:a -c copy late-video.mkv
    ff -i "$(plain_clip)" -itsoffset 0.3 -i "$(plain_clip)" -map 0:v -map 1:a -c copy late-sound.mkv
    ff -i "$(plain_clip)" -c copy -output_ts_offset 5 late-both.mkv
    for in in late-*; do
        for out in out.mkv out.mp4; do
            expect_times_kept "$in" $out 1
            expect_near "$(probe $out a:0 packet=pts_time)" "$(probe "$in" a:0 packet=pts_time)" 0.0015
        done
    done
}

test_edit_list() {
    ff -ss 0.5 -i "$(plain_clip)" -c copy in.mp4
    expect_equal "$(frame_count in.mp4)" 12
    expect_times_kept in.mp4 out.mkv
    expect_times_kept in.mp4 out.mp4
    expect_same probe in.mp4 out.mp4 a:0 frame=pts
}

test_no_timestamps() {
    ff -i "$(plain_clip)" -an -c copy in.h264
    pass in.h264 out.mp4
    expect_same frame_times "$(plain_clip)" out.mp4
    pass --fps 10 in.h264 slow.mkv
    expect_near "$(frame_times slow.mkv)" "$(seq -s' ' 0 100 2300)" 0
    ff "${VIDEO[@]}" -c:v mpeg4 -bf 2 in.avi
    pass in.avi out.avi
    expect_equal "$(frame_count out.avi)" 24
}

test_timestamps_that_start_again() {
    ff -i "$(plain_clip)" -c copy part.ts
    cat part.ts part.ts >in.ts
    pass in.ts out.mkv
    expect_equal "$(frame_count out.mkv)" 48
    local frames packets
    read -ra frames <<<"$(probe out.mkv v:0 frame=pts_time)"
    read -ra packets <<<"$(probe out.mkv a:0 packet=pts_time)"
    expect_near "${frames[47]}" "${packets[-1]}" 0.08
}

# The length in seconds, and the last frame's and the last sound's times.
ends() {
    echo "$(probe "$1" '' format=duration) $(probe "$1" v:0 packet=dts_time | awk '{ print $NF }')" \
        "$(probe "$1" a:0 packet=pts_time | awk '{ print $NF }')"
}

test_a_broadcasts_clock_starts_anywhere() {
    skip_if_sanitized
    ff -i "$(plain_clip)" -c copy -output_ts_offset 47000 late.ts -c copy -output_ts_offset 47000 late.flv \
        -c copy -output_ts_offset 95442 wrapping.ts -c:v mpeg2video -output_ts_offset 47000 late.vob
    for pair in late.ts:mp4 late.ts:mkv late.ts:avi late.flv:mkv wrapping.ts:mkv late.vob:mkv; do
        pass --strict "${pair%:*}" "out.${pair#*:}"
        expect_near "$(ends "out.${pair#*:}")" '1.03 0.95 1' 0.1
    done
}

test_a_jump_forward_is_closed() {
    skip_if_sanitized
    for offset in 0 60 40000; do
        ff -i "$(plain_clip)" -c copy -output_ts_offset $offset -f mpegts - >>in.ts
    done
    for out in out.mp4 out.mkv; do
        pass in.ts $out
        expect_equal "$(frame_count $out)" 72
        expect_near "$(ends $out)" '3.05 2.95 3' 0.1
        expect_log 'clock jumps forward'
    done
    pass --resume --checkpoint 0.05 in.ts resumed.mkv
    expect_same frame_times out.mkv resumed.mkv
}

test_a_real_pause_stays() {
    ff "${VIDEO[@]}" -vf 'setpts=PTS+gte(N\,12)*30/TB' -fps_mode vfr -bf 0 in.mp4
    ff -i in.mp4 -c copy in.mkv -c copy in.flv
    for in in in.*; do
        expect_times_kept "$in" out.mkv 1
        expect_no_warning
    done
    ff "${VIDEO[@]}" -vf 'setpts=PTS+gte(N\,12)*3/TB' -fps_mode vfr -c:v libx264 -bf 0 short.ts
    pass --strict short.ts out.mkv
    expect_equal "$(frame_times out.mkv | cut -d' ' -f12,13)" '458 3500'
}

test_sound_far_from_its_video() {
    ff -f lavfi -i testsrc2=s=64x48:r=2:d=40 -f lavfi -i sine=d=40:r=8000 -c:a pcm_s16le near.mkv
    ff -i near.mkv -c copy -chunk_duration 30000000 -max_interleave_delta 0 in.mkv
    pass --strict --frames 8 in.mkv out.mkv
    expect_near "$(ff -i out.mkv -map 0:a -f s16le - | wc -c)" 64000 2048
}

# Black frames share their hashes, and each part has the same times.
test_seeking_where_the_clock_starts_again() {
    for picture in testsrc2 testsrc; do
        ff -f lavfi -i "color=s=64x48:r=2:d=16[a];$picture=s=64x48:r=2:d=2,format=yuv420p[b];[a][b]concat[out0]" \
            -c:v libx264 -g 4 -f mpegts - >>in.ts
    done
    media-probe seek in.ts 5 2>log.txt || fail "$(cat log.txt)"
    expect_log 'a seek found frame 31'
}

test_damaged_frames() {
    ff "${VIDEO[@]}" -c:v mjpeg -pix_fmt yuvj420p -bsf:v "noise=amount='eq(n,7)+eq(n,23)'" in.mov
    pass --stats stats.json in.mov out.mkv
    expect_log 'frame 7 is damaged'
    expect_log 'frame 23 is damaged'
    expect_same frame_times in.mov out.mkv
    grep -Eq '"dropped_frames":\s*2' stats.json
    refuse 1 'in.mov: frame 7 is damaged' --strict in.mov strict.mkv
    refuse 1 'in.mov: frame 7 is damaged' --exact in.mov exact.mkv
}

test_damage_that_the_decoder_hides() {
    ff "${VIDEO[@]}" -c:v libx264 -bsf:v "noise=amount='9*eq(n,1)'" h264.mkv
    ff "${VIDEO[@]}" -c:v ffv1 -level 3 -bsf:v "noise=amount='999*eq(n,5)'" ffv1.mkv
    for in in h264.mkv ffv1.mkv; do
        refuse 1 'frame [0-9]+ is damaged' --strict $in out.mkv
        pass $in patched.mkv
        expect_log 'frame [0-9]+ is damaged'
    done
}

test_trimming() {
    printf '1\n00:00:00,000 --> 00:00:00,100\nbefore\n\n2\n00:00:00,200 --> 00:00:00,900\nacross\n' >text.srt
    printf ';FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=%d\nEND=%d\n' 0 2 2 5 5 8 8 10 >chapters.txt
    ff -i "$(plain_clip)" -i text.srt -i chapters.txt -map 0 -map 1 -map_chapters 2 -c:v copy -c:a pcm_s16le \
        -timecode 01:00:00:00 in.mkv
    pass --start 6 --frames 12 -c ffv1 in.mkv out.mkv
    expect_equal "$(frame_sums out.mkv)" "$(frame_sums in.mkv | sed -n 7,18p)"
    expect_near "$(frame_times out.mkv)" "$(seq -s' ' 0 41.667 460)" 1
    expect_near "$(probe out.mkv a:0 packet=pts_time | awk '{ print $1, $NF + 0.021 }')" '0 0.5' 0.022
    expect_near "$(probe out.mkv s:0 packet=pts_time,duration_time)" '0 0.5' 0.002
    expect_near "$(probe out.mkv '' chapter=start_time,end_time)" '0 0.25 0.25 0.5' 0.002
    expect_equal "$(probe out.mkv v:0 stream_tags=timecode)" 01:00:00:06

    pass --start 6 --frames 12 "$(plain_clip)" out.mp4
    expect_near "$(probe out.mp4 '' stream=start_time,duration)" '0 0.5 0 0.5' 0.022
    refuse 1 'past the end: there are 24 frames' --start 24 in.mkv none.mkv
}

test_seeking_finds_the_same_frames() {
    ff -f lavfi -i testsrc2=s=96x64:r=4:d=18 -c:v libx264 -g 12 -bf 3 -x264-params open-gop=1 in.mp4
    ff -i in.mp4 -c copy in.mkv -c copy in.ts -c copy in.h264 -c:v mpeg4 -bf 2 in.avi in.y4m in%02d.png
    for in in in.mp4 in.mkv in.ts in.h264 in.avi in.y4m in%02d.png; do
        media-probe seek $in 11 2>log.txt || fail "$(cat log.txt)"
        [ $in = in.h264 ] || expect_log 'a seek found frame 71'
    done
}

# With intra refresh, a key frame only begins a picture that is whole some frames later.
test_a_seek_that_misses_goes_further_back() {
    ff -f lavfi -i testsrc2=s=96x64:r=24:d=3.1 -c:v libx264 -g 12 -bf 0 -x264-params intra-refresh=1 in.mp4
    media-probe seek in.mp4 100 2>log.txt || fail "$(cat log.txt)"
    expect_equal "$(grep -Eo 'missed|found|from the start' log.txt | xargs)" 'missed found'
}

run_tests "$@"
