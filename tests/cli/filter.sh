#!/bin/bash
# One job from end to end: its output, its reports, its refusals and its signals.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_clip "$SCRATCH/clip.mp4" 30
make_clip "$SCRATCH/clip.y4m" 30

# write_flo FILE FLOAT: a 96x64 file whose every number has these four escaped bytes.
write_flo() {
    local pattern="$2%.0s"
    # shellcheck disable=SC2059 # the pattern repeats the bytes
    { printf 'PIEH\x60\0\0\0\x40\0\0\0' && printf "$pattern" {1..12288}; } >"$1"
}

test_main_job_keeps_times_and_sound() {
    make_clip in.mp4 3
    filter in.mp4 out.mp4 2>log.txt
    expect_same video_times in.mp4 out.mp4
    expect_same sound_sums in.mp4 out.mp4
    grep -Eq '^nrfilter: out.mp4: 3 frames in .* on cpu$' log.txt
    expect_files in.mp4 log.txt out.mp4
}

test_quick_start() {
    skip_if_sanitized
    FRAMES=1 "$SOURCE/examples/quickstart"
    expect_equal "$(ffprobe -v error -select_streams v -show_entries stream=width,height -of csv=p=0 quickstart.mp4)" 640,240
}

# Another processor may draw the scene a little differently.
test_the_readme_s_relit_picture_is_today_s() {
    skip_if_sanitized
    "$SOURCE/examples/relight"
    ffmpeg -nostdin -i relight.jpg -i "$SOURCE/docs/images/relight.jpg" -lavfi psnr -f null - 2>log.txt
    grep -Eq 'average:(inf|4[5-9]|[5-9][0-9])' log.txt || fail "$(tail -n 1 log.txt)"
}

test_hashes_are_of_the_frames_that_are_written() {
    filter -q --frames 2 --style natural --intensity .50 --seed 0 --hashes h.txt -f rawvideo ../clip.y4m out.raw
    split -b $((96 * 64 * 3 / 2)) out.raw frame-
    expect_equal "$(frame_lines h.txt)" "$(sha256sum frame-* | awk '{ print NR - 1, NR - 1, $1 }')"
    expect_equal "$(head -n 4 h.txt | xargs)" '# nrfilter-hashes 1 # frame_version 1 # arithmetic ada # noise portable'
    grep -Eq '^# model [0-9a-f]{64}$' h.txt
    grep -qx '# options --style=natural --intensity=0.5 --frames=2' h.txt
}

test_hashes_do_not_depend_on_threads_or_depth() {
    make_shots in.mp4 3
    filter -j 1 --queue-depth 1 --hashes one.txt --stats stats.json in.mp4 /dev/null -f yuv4mpegpipe
    filter -j 3 --queue-depth 16 --exact --hashes many.txt in.mp4 out.mkv
    cmp one.txt many.txt
    expect_equal "$(jq -c .cuts stats.json)" '[3,6]'
    # After a cut nothing earlier counts; elsewhere it does.
    filter --start 6 --frames 2 --hashes cut.txt in.mp4 cut.mkv
    expect_equal "$(frame_lines cut.txt | cut -d' ' -f1,3)" "$(frame_lines one.txt | sed -n 7,8p | cut -d' ' -f1,3)"
    filter --start 7 --frames 1 --hashes inside.txt in.mp4 inside.mkv
    ! grep -q "$(frame_lines inside.txt | cut -d' ' -f3)" one.txt || fail "the history has no effect"
}

# second_hash OPTION...
second_hash() { filter -q --frames 2 --hashes - "$@" ../clip.y4m /dev/null -f rawvideo | tail -n 1; }

test_history_options() {
    write_flo still-0.flo '\0\0\0\0'
    cp still-0.flo still-1.flo
    cp still-0.flo unknown-7.flo
    write_flo unknown-8.flo '\xf9\x02\x15\x50'
    local static off
    static=$(second_hash --history static)
    off=$(second_hash --history off)
    expect_equal "$(second_hash --motion-in still-%d.flo)" "$static"
    expect_equal "$(second_hash --motion-in unknown-%d.flo --start-number 7)" "$off"
    [ "$static" != "$off" ] || fail "--history has no effect"
    [ "$(second_hash --history static --warmup 1)" != "$static" ] || fail "--warmup has no effect"
}

test_bad_motion_files() {
    expect_failure 1 '0000.flo: No such file' plain -m nowhere --motion-in %04d.flo ../clip.y4m out.y4m
    write_flo 0000.flo '\0\0\0\0'
    expect_failure 1 '0001.flo: No such file' filter --motion-in %04d.flo ../clip.y4m out.y4m
    head -c 100 0000.flo >0001.flo
    expect_failure 1 '0001.flo' filter --motion-in %04d.flo ../clip.y4m out.y4m
    expect_files 0000.flo 0001.flo
}

test_stats() {
    plain --stats - ../clip.mp4 out.y4m >stats.json
    jq -e '.format == "nrfilter-stats" and .version == 1 and .frames == 30 and .dropped_frames == 0 and
        (.dropped_streams | length) == 1 and .resumed_at == 0 and .route == "cpu" and .arithmetic == "ada" and
        .seconds.decode > 0 and .seconds[.limited_by] > 0 and .seconds_to_first_frame < .seconds.total and
        .steady_seconds_per_frame > 0 and .peak_memory_mib > 1' stats.json
    expect_failure 1 'stream 1' plain --exact ../clip.mp4 strict.y4m
}

test_closing_line_blames_a_slow_output() {
    # The wait starts with the first byte, and the pipe holds only some of the frames.
    plain --stats stats.json --raw 512x256:gray --frames 20 /dev/zero - 2>log.txt | { head -c 1 && sleep 2 && cat; } >/dev/null
    grep -q 'the encoder .* limits the speed' log.txt
    expect_equal "$(jq -r .limited_by stats.json)" encode
}

test_progress_only_on_a_terminal() {
    script -qec 'nrfilter --route cpu --intensity 0 ../clip.mp4 a.mkv' /dev/null >terminal.txt
    grep -Eq 'frame 1 of 30, [0-9.]+ fps, 0:[0-9:]+ left' terminal.txt
    script -qec 'nrfilter -q --route cpu --intensity 0 ../clip.mp4 b.mkv' /dev/null >quiet.txt
    expect_equal "$(cat quiet.txt)" ''
    plain ../clip.mp4 c.mkv 2>log.txt
    ! grep -q 'left' log.txt || fail "progress in a log"
}

# The model that these name is not there, so each refusal comes before it is looked for.
test_refusals_come_before_the_model() {
    cp ../clip.mp4 in.mp4
    ln -s in.mp4 link.mp4
    echo old >old.mp4
    local status pattern words
    while IFS='|' read -r status pattern words; do
        read -ra words <<<"$words"
        expect_failure "$status" "$pattern" nrfilter -m nowhere "${words[@]}"
        expect_equal "$(wc -l <stderr.txt)" 1
    done <<'END'
1|missing.mp4: No such file|missing.mp4 out.mp4
1|old.mp4: |old.mp4 out.mp4
1|old.mp4: the file exists; -y|in.mp4 old.mp4
1|link.mp4: the output would overwrite the input|-y in.mp4 link.mp4
1|--hashes would overwrite the input|--hashes in.mp4 in.mp4 out.mp4
1|--stats would overwrite the output|--stats ./out.mp4 in.mp4 out.mp4
2|cannot both go to standard output|--hashes - in.mp4 -
1|none/out.mp4: No such file|in.mp4 none/out.mp4
1|none/h: No such file|--hashes none/h in.mp4 out.mp4
1|none/s: No such file|--stats none/s in.mp4 out.mp4
1|8192|--raw 8193x2:gray --fps 1 in.mp4 out.mkv
1|nowhere|--hashes h --stats s in.mp4 out.mp4
END
    # shellcheck disable=SC2094 # that is the mistake under test
    expect_failure 1 'would overwrite the input' nrfilter -y - in.mp4 <in.mp4
    # shellcheck disable=SC2094
    expect_failure 1 'would overwrite the input' nrfilter in.mp4 - >>in.mp4
    cmp in.mp4 ../clip.mp4
    expect_files in.mp4 link.mp4 old.mp4
    expect_equal "$(cat old.mp4)" old
}

test_a_missing_device() {
    expect_failure 3 'tensor' nrfilter --route tensor --device 200 ../clip.mp4 out.mp4
    expect_files
}

test_a_frame_too_large_for_memory() {
    skip_if_sanitized
    truncate -s $((8192 * 8192)) big.raw
    (
        ulimit -v $((2 << 20))
        expect_failure 1 'big.raw.*memory' filter -j 1 --raw 8192x8192:gray big.raw out.y4m
    )
    expect_files big.raw
}

has_bytes() { [ "$(stat -c %s "$1")" -ge "$2" ]; }

# start_on_open_pipe OUTPUT: feeds three frames to a job in the background, and keeps its input open.
start_on_open_pipe() {
    mkfifo in.fifo
    nrfilter --route cpu --intensity 0 --hashes /dev/fd/4 in.fifo "$1" 4>hashes.txt 2>log.txt &
    exec 3>in.fifo
    ff -i ../clip.y4m -frames 3 -f yuv4mpegpipe - >&3
    wait_for grep -q '^2 2 ' hashes.txt
}

test_frames_flow_as_they_come() {
    start_on_open_pipe - >out.y4m
    wait_for has_bytes out.y4m $((3 * 96 * 64 * 3 / 2))
    exec 3>&-
    expect_exit 0 $!
}

test_signals_stop_a_waiting_job_and_leave_no_output() {
    local signal
    for signal in INT:130 TERM:143; do
        start_on_open_pipe out.mkv
        kill -"${signal%:*}" $!
        expect_exit "${signal#*:}" $!
        grep -q "stopped by SIG${signal%:*}" log.txt
        expect_files hashes.txt in.fifo log.txt
        exec 3>&-
        rm hashes.txt in.fifo
    done
}

# A shell ends its loop only if the program dies of the signal, which a status of 130 does not tell it.
test_ctrl_c_ends_a_shell_loop() {
    mkfifo in.fifo
    set -m
    bash -c 'for turn in 1 2; do
        echo $turn >>turns
        nrfilter --route cpu --intensity 0 --hashes /dev/fd/4 in.fifo out.mkv 4>hashes.txt
    done' &
    set +m
    exec 3<>in.fifo
    ff -i ../clip.y4m -frames 3 -f yuv4mpegpipe - >&3
    wait_for grep -q '^2 2 ' hashes.txt
    kill -INT -- -$!
    wait_for eval "! kill -0 $! || grep -q 2 turns"
    kill -KILL -- -$! 2>/dev/null || true
    expect_equal "$(cat turns)" 1
}

test_closed_descriptors_keep_messages_out_of_the_output() {
    plain -v --exact -c ffv1 ../clip.y4m open.nut
    plain -v --exact -c ffv1 ../clip.y4m closed.nut <&- >&- 2>&-
    cmp open.nut closed.nut
    expect_failure 1 'standard output: it is not open' plain ../clip.y4m - >&-
}

# Starts a job in the background whose first frame is larger than a pipe, and is never read to its end.
start_on_stalled_output() {
    mkfifo out.fifo
    nrfilter --route cpu --intensity 0 --raw 2048x1024:gray -f rawvideo /dev/zero out.fifo &
    exec 3<out.fifo
    head -c 1000 <&3 >/dev/null
}

test_a_stalled_output_does_not_outlast_a_signal() {
    start_on_stalled_output
    kill -TERM $!
    expect_exit 143 $!
}

test_a_second_signal_ends_the_job_at_once() {
    start_on_stalled_output
    kill -INT $!
    sleep 1
    kill -TERM $!
    expect_exit 143 $!
}

run_tests "$@"
