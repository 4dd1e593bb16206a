#!/bin/bash
# A job that is joined from pieces has the times, tags and streams of an unbroken one.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

# in_chunks INPUT CHUNK_EXTENSION OUTPUT [OPTIONS...]
in_chunks() {
    nrtool split -y --chunks 2 --split-shots --overlap 0 "$1" plan.json
    for chunk in 0 1; do
        pass --plan plan.json --chunk $chunk -j $((1 + 2 * chunk)) "${@:4}" "$1" "chunk$chunk.$2"
    done
    nrtool join -y plan.json "$3" chunk{0,1}."$2"
}

description() {
    probe "$1" v:0 stream=codec_name,width,height,sample_aspect_ratio,pix_fmt,color_space,color_transfer:frame=pts_time
}

test_chunks_in_another_container() {
    ff -f lavfi -i testsrc2=s=96x64:r=30000/1001:d=1 "${SOUND[@]}" -vf setsar=4/3 -colorspace bt709 in.mp4
    pass in.mp4 whole.mp4
    for extension in mkv nut; do
        in_chunks in.mp4 $extension joined.mp4 -c libx264
        expect_same description whole.mp4 joined.mp4
        expect_same packet_sum in.mp4 joined.mp4 a
    done
}

test_variable_rate_hevc_with_converted_sound() {
    ff "${VIDEO[@]}" "${SOUND[@]}" -vf "select='lt(n,9)+not(mod(n,3))',setpts=PTS+0.3/TB" -fps_mode vfr \
        -pix_fmt yuv420p10le -c:v ffv1 -c:a pcm_u8 in.mkv
    pass in.mkv whole.mp4
    in_chunks in.mkv mp4 joined.mp4
    expect_same description whole.mp4 joined.mp4
    expect_same packet_sum whole.mp4 joined.mp4 a
}

test_chunks_that_differ_are_refused() {
    in_chunks "$(plain_clip)" mkv joined.mkv
    pass --plan plan.json --chunk 1 "$(plain_clip)" chunk1.webm
    expect_failure 1 'chunk1.webm: .*same settings' nrtool join plan.json mixed.mkv chunk0.mkv chunk1.webm
}

# movie_seconds MP4: as its header states. A newer ffprobe takes the last packet for the last frame instead.
movie_seconds() {
    od -An -tu4 --endian=big -j $(($(grep -abo mvhd "$1" | sed -n '$s/:.*//p') + 16)) -N 8 "$1" | awk '{ print $2 / $1 }'
}

test_a_long_last_frame_keeps_its_length() {
    ff "${VIDEO[@]}" -bf 0 even.mp4
    ff -i even.mp4 -c copy -bsf:v 'setts=duration=if(eq(N\,23)\,12288*3\,DURATION)' in.mp4
    pass --resume --checkpoint 0.001 in.mp4 resumed.mp4
    in_chunks in.mp4 nut joined.mp4 -c libx264 -e bf=0
    expect_near "$(probe resumed.mp4 '' format=duration) $(probe joined.mp4 '' format=duration)" '3.958 3.958' 0.002
    rm plan.json chunk?.nut
    in_chunks in.mp4 nut reordered.mp4 -c libx264
    expect_near "$(movie_seconds reordered.mp4)" 3.958 0.002
}

test_any_damaged_byte_of_a_chunk_is_found() {
    local extension size place
    RANDOM=14
    for extension in mkv mp4 nut; do
        in_chunks "$(plain_clip)" $extension joined.mkv -c libx264
        expect_equal "$(frame_sums chunk1.$extension -xerror)" "$(frame_sums joined.mkv | tail -n 12)"
        size=$(stat -c %s chunk1.$extension)
        for place in $((RANDOM % size)) $((RANDOM % size)) $((size - 20)) $((size - 45)); do
            cp chunk1.$extension damaged
            printf '\x5a\xa5' | dd of=damaged bs=1 seek=$place conv=notrunc status=none
            expect_failure 1 'damaged: ' nrtool join plan.json out.mkv chunk0.$extension damaged
        done
    done
}

test_a_chunk_from_a_pipe_has_a_checksum_too() {
    in_chunks "$(plain_clip)" mkv joined.mkv -c ffv1
    pass --plan plan.json --chunk 1 -c ffv1 -f matroska "$(plain_clip)" - | cat >chunk1.mkv
    pass --plan plan.json --chunk 0 -c ffv1 -f matroska "$(plain_clip)" - >chunk0.mkv
    nrtool join plan.json piped.mkv chunk0.mkv chunk1.mkv
    expect_same frame_sums joined.mkv piped.mkv
    printf '\x5a\xa5' | dd of=chunk1.mkv bs=1 seek=9000 conv=notrunc status=none
    expect_failure 1 'chunk1.mkv: it is damaged' nrtool join plan.json out.mkv chunk0.mkv chunk1.mkv
}

test_resumable_jobs_in_every_container() {
    for extension in mov webm ts y4m; do
        pass "$(plain_clip)" whole.$extension
        pass --resume --checkpoint 0.001 "$(plain_clip)" joined.$extension
        expect_same codecs whole.$extension joined.$extension
        expect_same description whole.$extension joined.$extension
    done
    cmp whole.y4m joined.y4m
}

test_resumable_raw_streams_have_their_headers() {
    pass --resume --checkpoint 0 --frames 3 -e qp=0 "$(plain_clip)" out.h264
    expect_same frame_sums "$(plain_clip)" out.h264 -frames:v 3
}

test_resumable_animations_are_written_whole() {
    for extension in gif apng; do
        pass --frames 3 "$(plain_clip)" whole.$extension
        pass --frames 3 --resume --checkpoint 0 "$(plain_clip)" out.$extension
        cmp whole.$extension out.$extension
    done
}

run_tests "$@"
