#!/bin/bash
# Twenty kills at seeded random moments, each followed by --resume. SEED picks other moments.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

# kill_twenty_times INPUT OUTPUT FRAMES [OPTION]...
# A moment is a random delay after 0 to FRAMES - 1 more frames: so on a machine of any speed the kills fall in
# starting, filtering and saving alike. What is left of the input then is for the last run.
kill_twenty_times() {
    local kills saved
    RANDOM=${SEED:-1}
    for ((kills = 0; kills < 20; kills++)); do
        saved=$(saved_frames "$2" 2>/dev/null || echo 0)
        start_resumable $((saved + RANDOM % $3)) --checkpoint 0.00$((RANDOM % 2 * 5)) "${@:4}" "$1" "$2"
        sleep "0.0$((RANDOM % 3))$((RANDOM % 10))"
        stop_resumable KILL
    done
    filter --resume --hashes resumed.txt --stats stats.json "${@:4}" "$1" "$2"
    jq -e '.resumed_at > 3' stats.json
    expect_files in.mp4 "$2" resumed.txt stats.json
}

test_lossless_with_history() {
    make_shots in.mp4 10
    kill_twenty_times in.mp4 out.mkv 3 -c ffv1
    filter -c ffv1 --hashes whole.txt in.mp4 whole.mkv
    cmp resumed.txt whole.txt
    expect_same video_sums out.mkv whole.mkv
    expect_same sound_sums out.mkv in.mp4
}

test_h264() {
    make_shots in.mp4 400
    kill_twenty_times in.mp4 out.mp4 8 --intensity 0
    ff -xerror -i out.mp4 -f null -
    expect_same video_times out.mp4 in.mp4
    expect_same sound_sums out.mp4 in.mp4
}

run_tests "$@"
