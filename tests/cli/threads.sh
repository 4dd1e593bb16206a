#!/bin/bash
# Each way in which the pipeline's threads can start, wait and end. The network is left out, so that this is
# quick under ThreadSanitizer.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_shots "$SCRATCH/in.mp4" 8
plain -q -c ffv1 --hashes "$SCRATCH/whole.txt" "$SCRATCH/in.mp4" "$SCRATCH/whole.mkv"

test_frames_and_sound_keep_their_order_at_any_depth() {
    local depth
    for depth in 1 4 16; do
        plain -y -j $depth --queue-depth $depth -c ffv1 --hashes h.txt --stats stats.json ../in.mp4 out.mkv
        cmp h.txt ../whole.txt
        expect_equal "$(jq -c .cuts stats.json)" '[8,16]'
    done
    expect_same sound_sums out.mkv ../in.mp4
}

test_one_slot_without_cut_detection() {
    plain --scene-cut off --queue-depth 1 -c ffv1 --hashes h.txt --stats stats.json ../in.mp4 out.mkv
    expect_same frame_lines h.txt ../whole.txt
    expect_equal "$(jq -c .cuts stats.json)" '[]'
}

test_checkpoints() {
    plain --resume --checkpoint 0 -c ffv1 --hashes h.txt ../in.mp4 out.mkv
    cmp h.txt ../whole.txt
}

test_a_stop_and_a_seek() {
    make_clip long.mp4 500 -preset ultrafast
    start_resumable 3 --intensity 0 --checkpoint 0 long.mp4 out.mkv
    stop_resumable TERM
    local saved
    saved=$(saved_frames out.mkv)
    start_resumable $((saved + 3)) --intensity 0 --checkpoint 0 long.mp4 out.mkv
    stop_resumable INT
    [ "$(saved_frames out.mkv)" -ge $((saved + 3)) ]
}

test_a_failed_output_ends_a_reader_that_waits() {
    mkfifo in.fifo
    nrfilter --route cpu --intensity 0 --raw 512x256:gray in.fifo /dev/full &
    exec 3>in.fifo
    head -c $((512 * 256)) /dev/zero >&3
    expect_exit 1 $!
}

test_a_closed_pipe_ends_an_endless_job() {
    local statuses
    statuses=$(
        set +e
        plain --raw 96x64:gray /dev/zero - | head -c 10000 >/dev/null
        echo "${PIPESTATUS[0]}"
    )
    expect_equal "$statuses" 141
}

test_whole_frames_come_out_before_a_short_one_fails() {
    head -c $((96 * 64 * 5 + 9)) /dev/zero >in.raw
    expect_failure 1 'in.raw' plain --raw 96x64:gray in.raw - >out.raw
    expect_equal "$(stat -c %s out.raw)" $((96 * 64 * 5))
}

run_tests "$@"
