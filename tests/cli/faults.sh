#!/bin/bash
# A fault is planted in one step, by tests/linked/planted_faults.c, and the tools must name that step.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
skip_if_sanitized

export NRFILTER_MODEL=$SCRATCH/model
CLIP=(--route cpu --raw 64x48:yuv420p "$SCRATCH/in.yuv")
CAPTURE=$SCRATCH/sound/frame-000001

make-model model shallow
make-pattern 64 48 2 8 1 >in.yuv
nrfilter -q "${CLIP[@]}" sound.nut --capture sound --capture-frames 1 || fail "no capture"
# The boundaries take a run of their own, and most cases do without.
cp -rs "$CAPTURE" brief
rm brief/manifest.json
jq '.checks = ["head"] | del(.blocks, .transitions)' "$CAPTURE/manifest.json" >brief/manifest.json

# faulty FAULT PROGRAM ARGUMENT...
faulty() {
    PLANTED_FAULT=$1 "$BUILD/obj/tests/faulty/$2" "${@:3}"
}

# parity_blames FAULT TENSOR ORIGIN
parity_blames() {
    expect_failure 1 "first difference: $2 at .*; it comes from $3" \
        faulty "$1" nrtool parity --route cpu --repeat 1 "$SCRATCH/brief" >verdicts
    grep -Eq '^head +bit-exact' verdicts
}

test_parity_names_each_step_around_the_network() {
    parity_blames colour colour 'the colour conversion'
    parity_blames motion motion 'the motion search'
    grep -Eq '^motion +mismatch: [12] of 6144 values' verdicts
    parity_blames composition history 'the composition$'
    parity_blames grade result-y "the composition's last part"
    expect_equal "$(tail -n 1 verdicts)" "FAIL: 7 bit-exact, 3 mismatch"
}

test_diff_fails_captures_that_part_after_the_network() {
    faulty composition nrfilter -q "${CLIP[@]}" wrong.nut --capture wrong --capture-frames 1
    expect_failure 1 'first difference: history .* the composition' nrtool diff "$CAPTURE" wrong/frame-000001 >verdicts
    expect_equal "$(tail -n 1 verdicts)" "FAIL: 46 bit-exact, 4 mismatch"

    # The folders and the videos give the same measure of it.
    expect_failure 1 'frame 1: first difference: history' nrtool diff --json "$SCRATCH/sound" wrong >captures.json
    expect_failure 1 'frame 1' nrtool diff --json "$SCRATCH/sound.nut" wrong.nut >videos.json
    jq -e '.captures[0].firstDifferingTensor == "history" and .difference.largest >= 1' captures.json
    expect_equal "$(jq -c '[.firstDifferingFrame, .differingFrames, .difference]' captures.json)" \
        "$(jq -c '[.firstDifferingFrame, .differingFrames, .difference]' videos.json)"
}

test_verify_names_the_step_inside_a_block() {
    expect_failure 1 'the cpu route parts from the plain C in the softmax of block 0, at x [0-9]+, y [0-9]+' \
        faulty softmax nrtool verify --route cpu "$CAPTURE" >verdicts
    expect_equal "$(awk '{ printf "%s %s ", $1, $2 }' verdicts)" \
        "block-0 mismatch: input bit-exact residual bit-exact feed-forward bit-exact values bit-exact softmax mismatch: "
}

test_repeat_finds_a_run_that_differs() {
    expect_failure 1 'two different heads .* first at x 0, y 0, channel 0' \
        faulty fourth-run nrtool parity --route cpu --repeat 4 "$SCRATCH/brief"
}

test_a_failing_case_gives_a_command_that_captures_its_fault() {
    cp "$SCRATCH/in.yuv" "it's [1].yuv"
    echo '{"videos": ["*.yuv"], "optionSets": [{"name": "a b", "options": ["--raw", "64x48:yuv420p"]}]}' >suite.json
    nrtool regress record --route cpu suite.json
    expect_failure 1 'to reproduce: nrtool regress check' \
        faulty motion nrtool regress check --route cpu suite.json --report report
    expect_failure 1 '1 of 1 cases failed' env -u NRFILTER_MODEL PLANTED_FAULT=motion \
        PATH="$BUILD/obj/tests/faulty:$PATH" bash -c "$(jq -r '.cases[0].command' report/report.json)"
    expect_failure 1 'frame 1: first difference: motion at x 0, y 0' nrtool diff "$SCRATCH/sound" captures/*/*
}

run_tests "$@"
