#!/bin/bash
# Resumed jobs and chunks on a real clip that decodes to garbage after a plain seek.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

CLIP=$CLIPS/cockatoo.mp4
OPTIONS=(--intensity 0 -e preset=ultrafast)

# Its second key frame is frame 76.
need_whole_run() {
    [ -f "$CLIP" ] || skip "there is no $CLIP"
    [ -f ../whole.txt ] || filter "${OPTIONS[@]}" --frames 120 --hashes ../whole.txt "$CLIP" whole.mkv
}

test_resume() {
    need_whole_run
    start_resumable 85 --checkpoint 0.5 "${OPTIONS[@]}" --frames 120 "$CLIP" out.mkv
    stop_resumable TERM
    filter --resume "${OPTIONS[@]}" --frames 120 --hashes resumed.txt "$CLIP" out.mkv
    cmp resumed.txt ../whole.txt
}

test_chunk() {
    need_whole_run
    nrtool split --frames 120 --chunks 12 --split-shots --overlap 2 "$CLIP" plan.json
    filter "${OPTIONS[@]}" --plan plan.json --chunk 11 --hashes chunk.txt "$CLIP" chunk.mkv
    expect_equal "$(frame_lines chunk.txt)" "$(tail -n 10 ../whole.txt)"
}

run_tests "$@"
