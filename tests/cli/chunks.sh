#!/bin/bash
# A job that is split, filtered in pieces and joined.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_shots "$SCRATCH/in.mp4" 3
make_shots "$SCRATCH/long.mp4" 50

# run_chunks PLAN INPUT EXTENSION [OPTION]...: the colour path over each chunk, into chunk-K.EXTENSION.
run_chunks() {
    local chunk
    for chunk in $(jq '.chunks | keys[]' "$1"); do
        plain -y --plan "$1" --chunk "$chunk" --hashes "chunk-$chunk.txt" "${@:4}" "$2" "chunk-$chunk.$3"
    done
}

spans() { jq -c '[.chunks[] | [.first, .frames, .overlap]]' "$1"; }

test_three_shots_under_parallel_equal_one_run() {
    filter -c ffv1 ../in.mp4 whole.mkv
    # shellcheck disable=SC2016 # a name that a shell or Parallel would misread
    local name='-a {} $(b) "c'\''.mkv'
    HOME=$PWD TASKS=3 JOBS=2 "$SOURCE/examples/cluster/with-parallel" chunks ../in.mp4 "$name" --route cpu -c ffv1
    expect_same video_sums whole.mkv "./$name"
    expect_same sound_sums whole.mkv "./$name"
    [ ! -e "./$name.work" ]
}

test_a_suite_under_parallel() {
    cp ../in.mp4 a.mp4
    cp ../in.mp4 b.mp4
    echo '{"videos": ["*.mp4"],
        "optionSets": [{"name": "plain", "options": ["--intensity", "0"]}]}' >suite.json
    nrtool regress record --route cpu suite.json
    export HOME=$PWD TMPDIR=$PWD TASKS=2 GPUS=2
    "$SOURCE/examples/cluster/with-parallel" regress suite.json --route cpu | grep 'Every shard passed'
    cp ../long.mp4 b.mp4
    expect_failure 1 . "$SOURCE/examples/cluster/with-parallel" regress suite.json --route cpu
}

test_h264_chunks_keep_every_frame_and_time() {
    expect_equal "$(nrtool split ../long.mp4 plan.json --chunks 3)" 3
    expect_equal "$(spans plan.json)" '[[0,50,0],[50,50,0],[100,50,0]]'
    expect_equal "$(jq -c .cuts plan.json)" '[50,100]'
    run_chunks plan.json ../long.mp4 mp4
    nrtool join plan.json out.mp4 chunk-2.mp4 chunk-0.mp4 chunk-1.mp4
    plain --hashes whole.txt ../long.mp4 whole.mp4
    expect_equal "$(frame_lines chunk-?.txt)" "$(frame_lines whole.txt)"
    expect_same video_times out.mp4 ../long.mp4
    expect_same sound_sums out.mp4 ../long.mp4
    ff -xerror -i out.mp4 -f null -
}

test_wrong_chunks_are_refused() {
    cp ../long.mp4 in.mp4
    nrtool split in.mp4 plan.json --chunks 3
    nrtool split in.mp4 other.json --chunks 2
    run_chunks plan.json in.mp4 mkv -c ffv1
    plain --plan other.json --chunk 1 -c ffv1 in.mp4 foreign.mkv
    plain --plan plan.json --chunk 1 -c ffv1 --tone 0.5 in.mp4 toned.mkv
    head -c $(($(stat -c %s chunk-1.mkv) * 9 / 10)) chunk-1.mkv >short.mkv
    join_with() { nrtool join plan.json out.mkv chunk-0.mkv chunk-2.mkv "$@"; }
    expect_failure 1 'chunk 1 is missing' join_with
    expect_failure 1 'it is chunk 2, and so is' join_with chunk-2.mkv
    expect_failure 1 'foreign.mkv: it is a chunk of another plan' join_with foreign.mkv
    expect_failure 1 'toned.mkv: .*--tone=0.5' join_with toned.mkv
    expect_failure 1 'short.mkv' join_with short.mkv
    expect_failure 1 'in.mp4' join_with in.mp4
    expect_failure 1 'would overwrite an input' nrtool join -y plan.json chunk-0.mkv chunk-?.mkv
    mv in.mp4 moved.mp4
    expect_failure 1 '--input' join_with chunk-1.mkv
    expect_failure 1 'the input differs' join_with chunk-1.mkv --input ../in.mp4
    [ ! -e out.mkv ]
    join_with chunk-1.mkv --input moved.mp4
}

test_a_finished_chunk_is_checked() {
    nrtool split ../long.mp4 plan.json --chunks 3
    again() { plain --resume --plan plan.json -c ffv1 "$@" ../long.mp4 chunk.mkv; }
    again --chunk 1
    expect_failure 0 skipped again --chunk 1
    expect_failure 1 'finished output: it is chunk 1' again --chunk 2
    expect_failure 1 'finished output: .*--seed=3 now' again --chunk 1 --seed 3
    flip_byte chunk.mkv
    expect_failure 1 'finished output: .*damaged' again --chunk 1
}

test_chunks_are_held_to_their_motion_files() {
    skip_if_sanitized
    make_flows 4
    nrtool split ../in.mp4 plan.json --chunks 2 --frames 4
    local chunk
    for chunk in 0 1; do
        filter --plan plan.json --chunk $chunk --motion-in flow%d.flo ../in.mp4 chunk-$chunk.mkv
    done
    flip_byte flow1.flo
    expect_failure 1 'chunk-0.mkv: the --motion-in files differ' nrtool join plan.json out.mkv chunk-?.mkv
    flip_byte flow1.flo
    nrtool join plan.json out.mkv chunk-?.mkv
    expect_equal "$(video_times out.mkv | wc -l)" 4
}

test_a_chunk_refuses_what_is_not_its_plan() {
    nrtool split ../long.mp4 plan.json --chunks 3
    expect_failure 1 'plan.json: the file exists' nrtool split ../long.mp4 plan.json --chunks 3
    expect_failure 1 'the input differs' plain --plan plan.json --chunk 0 ../in.mp4 out.mkv
    expect_failure 2 'there is no chunk 3' plain --plan plan.json --chunk 3 ../long.mp4 out.mkv
    expect_failure 1 '--scene-cut differs' plain --plan plan.json --chunk 0 --scene-cut off ../long.mp4 out.mkv
    local pattern edit
    while IFS='|' read -r pattern edit; do
        jq "$edit" plan.json >edited.json
        expect_failure 1 "$pattern" plain --plan edited.json --chunk 1 ../long.mp4 out.mkv
    done <<'END'
edited.json: .*version 2|.version = 2
frame version differs|.frame_version = 2
chunk 1: .*first|.chunks[1].first = 51
chunk 0: .*overlap|.chunks[0].overlap = 1
1 to 10000 chunks|.chunks = []
frame 69 does not decode as it did|.source_frames[3] = .source_frames[3][:-64] + "0" * 64
END
    expect_files edited.json plan.json
}

test_shots_are_split_only_on_request() {
    expect_failure 0 'too few shots for 5 chunks, so there are 3' nrtool split ../long.mp4 plan.json --chunks 5
    expect_failure 0 '3 of the chunks start inside a shot.* not be exactly' \
        nrtool split -y ../long.mp4 plan.json --chunks 6 --split-shots --overlap 30
    expect_equal "$(spans plan.json)" '[[0,25,0],[25,25,25],[50,25,0],[75,25,25],[100,25,0],[125,25,25]]'

    # An overlap back to the shot's start gives the whole history, and so one run's frame.
    nrtool split -y ../in.mp4 plan.json --chunks 3 --frames 3 --split-shots
    filter --frames 3 --hashes whole.txt ../in.mp4 whole.mkv
    filter --plan plan.json --chunk 2 --hashes chunk.txt ../in.mp4 chunk.mkv
    expect_equal "$(frame_lines chunk.txt)" "$(tail -n 1 whole.txt)"
}

test_the_plan_passes_its_input_options_on() {
    ff -i ../long.mp4 -f rawvideo in.raw
    local options=(--raw 96x64:yuv420p@30 --start 20 --frames 110)
    nrtool split "${options[@]}" in.raw plan.json --chunks 3
    run_chunks plan.json in.raw mkv -c ffv1 --resume --checkpoint 0.01
    nrtool join plan.json out.mkv chunk-?.mkv
    plain "${options[@]}" -c ffv1 in.raw whole.mkv
    expect_same video_sums out.mkv whole.mkv
}

run_tests "$@"
