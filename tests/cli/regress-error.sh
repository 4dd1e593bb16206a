#!/bin/bash
# nrtool regress: the size of an error, and tolerance.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/regress.sh
source "$SOURCE/tests/support/regress.sh"

# grey VALUE...: a.raw, with a 4x4 frame for each value.
grey() {
    local value
    for value; do head -c 16 /dev/zero | tr '\0' "\\$(printf %03o "$value")"; done >a.raw
}

# differ_by_known_codes MORE-KEYS
differ_by_known_codes() {
    grey 10 20 30 40
    suite '["a.raw"]' "$1" ', "--raw", "4x4:gray"'
    regress record suite.json
    grey 10 21 30 36
    expect_causes '[["input"]]' 'wrong frames: 2 of 4; .*first wrong frame: 1$'
}

test_a_failure_counts_its_wrong_frames() {
    differ_by_known_codes ''
    jq -e '.cases[0] | .wrongFrames == 2 and (has("difference") | not)' report/report.json
}

test_kept_frames_and_pictures_give_the_size_of_the_error() {
    local means file
    for means in frames pictures; do
        differ_by_known_codes "\"$means\": true,"
        # 20 log10(255 / 4) = 36.089
        expect_equal "$(jq -c '.cases[0].difference' report/report.json)" \
            "{\"measuredOn\":\"$means\",\"largest\":4,\"leastPsnr\":36.08,\"worstFrame\":3}"
        for file in lines report/{junit.xml,index.html}; do
            grep -q 'wrong frames: 2 of 4; .* differ by at most 4; least PSNR 36.08 dB, at frame 3' "$file"
        done
        expect_equal "$(cd suite.baselines/flat && echo *)" "a.raw.$means a.raw.txt"
    done
    grep -q 'To reproduce: nrtool regress check suite.json --only flat/a.raw' report/junit.xml
}

test_a_damaged_frame_is_an_error() {
    differ_by_known_codes '"frames": true,'
    truncate -s -1 suite.baselines/flat/a.raw.frames/*
    expect_causes '[["error"]]' 'the file of frame 1 is cut short'
    sed -i '1s/1/2/' suite.baselines/flat/a.raw.frames/*
    expect_causes '[["error"]]' 'from a later release'
}

test_a_tolerance_does_not_excuse_another_input() {
    grey 10
    suite '["a.raw"]' '"minPsnr": 30,' ', "--raw", "4x4:gray"'
    regress record suite.json
    grey 11
    expect_causes '[["input"]]' 'the input changed'
}

# A constant head of h adds 255 h / 4 codes: 16 for the baseline, then 17 and 32.
test_a_tolerance_passes_near_weights_and_fails_others() {
    skip_if_sanitized
    local head
    for head in 0.25 0.265 0.5; do make-model $head constant $head $head $head 0; done
    grey 100
    jq -n '{videos: ["a.raw"], minPsnr: 48, optionSets: [{name: "near"}, {name: "equal", minPsnr: false}]
        | map(.options = ["--raw", "4x4:gray"])}' >suite.json
    regress record suite.json -m 0.25
    NRFILTER_MODEL=0.265 expect_causes '[[],["model"]]' \
        '^passed +near: a.raw: the model changed .*; samples differ by at most 1; least PSNR 48.13 dB'
    expect_failure 1 '1 of 1' regress check suite.json -m 0.5 --only 'near/*' >lines
    grep -q 'the model changed .*; frames below 48 dB: 1 of 1; samples differ by at most 16' lines
    rm -r suite.baselines/near/a.raw.frames
    expect_failure 1 '1 of 1' regress check suite.json -m 0.265 --only 'near/*' >lines
    grep -q 'the baseline lacks frames to measure by' lines
}

run_tests "$@"
