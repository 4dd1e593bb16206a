#!/bin/bash
# nrtool regress: suites, baselines, and the cause of a failure.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/regress.sh
source "$SOURCE/tests/support/regress.sh"

test_one_changed_weight_names_its_block() {
    skip_if_sanitized
    make-model changed changed
    clip a.y4m 1
    echo '{"videos": ["a.y4m"], "digests": true, "pictures": true}' >suite.json
    regress record suite.json
    NRFILTER_MODEL=changed expect_causes '[["model"]]' \
        'the model changed .*first wrong frame: 0; first wrong boundary: block-1 of frame 0, from block 1$'
    expect_equal "$(jq -c '.cases[0] | [.firstWrongFrame, .firstWrongTensor.block]' report/report.json)" '[0,1]'
    expect_equal "$(grep -o 'src="data:image/png' report/index.html | wc -l)" 3
    grep -Eq 'baseline, frame 0: full brightness is [1-9]' report/index.html
}

test_the_plots_measure_change_and_flicker() {
    skip_if_sanitized
    # A head of 0.25 adds a sixteenth of the range to every colour, in every frame.
    make-model constant constant 0.25 0.25 0.25 0
    make-pattern 64 48 2 16 0 >a.rgb
    echo '{"videos": ["a.rgb"], "model": "constant",
        "optionSets": [{"name": "s", "options": ["--raw", "64x48:gbrp16le", "--history", "off"]}]}' >suite.json
    regress record suite.json --report report
    jq -e '.cases[0] | (.change | length == 2 and all(. > 15.8 and . < 16)) and .flicker[1] < 0.1' report/report.json
}

test_hashes_are_those_of_the_filter() {
    clip a.y4m 3
    suite '["a.y4m"]' '' ', "--start", "1"'
    regress record suite.json
    nrfilter --route cpu --exact --intensity 0 --start 1 a.y4m out.y4m --hashes hashes
    diff <(grep -v '^#' hashes) <(grep '^[0-9]' suite.baselines/flat/a.y4m.txt | cut -d ' ' -f 1-3)
}

test_each_cause_is_told_apart() {
    clip a.y4m 3
    suite '["a.y4m"]'
    expect_causes '[["missing-baseline"]]' 'suite.baselines/flat/a.y4m.txt is missing'
    regress record suite.json
    expect_equal "$(regress check suite.json)" "passed   flat: a.y4m"
    local baseline=suite.baselines/flat/a.y4m.txt
    cp $baseline good

    sed -E "s/^(1 1) [0-9a-f]+/\1 $(printf '%064d' 0)/" good >$baseline
    expect_causes '[["result"]]' 'the result changed.*first wrong frame: 1$'
    clip a.y4m 3 2
    expect_causes '[["input","result"]]' 'the input changed, first at frame 2; wrong frames: 2 of 3; first wrong frame: 1$'
    cp good $baseline
    expect_causes '[["input"]]' 'the input changed, first at frame 2; wrong frames: 1 of 3; first wrong frame: 2$'
    clip a.y4m 2
    expect_causes '[["input"]]' 'from 3 frames to 2'
    clip a.y4m 3
    sed 's/^frame-version .*/frame-version 0/' good >$baseline
    expect_causes '[["frame-version"]]' 'the frame version changed from "0"'
    cp good $baseline
    suite '["a.y4m"]' '' ', "--start", "1"'
    expect_causes '[["options"]]' 'the options changed from "--intensity=0" to "--intensity=0 --start=1"'
}

test_a_missing_video_fails() {
    mkdir clips
    clip clips/a.y4m 1
    clip clips/b.y4m 1
    suite '["clips/*.y4m", "./clips/a.y4m"]'
    regress record suite.json
    rm clips/a.y4m
    suite '["clips/*.y4m"]'
    expect_causes '[[],["missing-video"]]' 'clips/a.y4m: the video is missing from the suite'
    echo text >clips/a.y4m
    suite '["none/*.mp4", "clips/*.y4m"]'
    expect_causes '[["missing-video"],["error"],[]]' 'nothing matches .*none/\*.mp4'
    expect_failure 1 '2 of 3 cases failed' regress record suite.json
}

test_the_baselines_of_a_set_that_has_gone_fail() {
    clip a.y4m 1
    suite '["a.y4m"]'
    regress record suite.json
    cp -r suite.baselines/flat suite.baselines/gone
    mkdir suite.baselines/notes
    echo text | tee suite.baselines/notes/a.txt >suite.baselines/README
    expect_causes '[[],["missing-set"]]' 'gone: a.y4m: the option set is missing .* suite.baselines/gone/a.y4m.txt'
    expect_failure 0 'gone/a.y4m.txt has no option set' regress record suite.json
    regress check suite.json --only 'flat/*'
}

test_only_chooses_cases_and_record_says_what_it_did() {
    clip a.y4m 2
    clip 'b [1].y4m' 2
    clip c.y4m 2
    suite '["*.y4m"]'
    expect_equal "$(regress record suite.json --only '*/a*' --only 'flat/b [1].y4m')" \
        $'recorded flat: a.y4m (added)\nrecorded flat: b [1].y4m (added)'
    expect_equal "$(regress check suite.json --only '*/[ab]*' --shard 1 --shards 2)" 'passed   flat: b [1].y4m'
    expect_failure 2 "--only 'a.y4m' matches no case; they are named like 'flat/a.y4m'" \
        regress check suite.json --only a.y4m

    clip 'b [1].y4m' 2 1
    touch -d @1000 suite.baselines/flat/a.y4m.txt
    expect_failure 0 'baselines: 1 added, 1 changed, 1 unchanged' regress record suite.json --report report
    expect_equal "$(jq -c '[.cases[].baseline]' report/report.json)" '["unchanged","changed","added"]'
    expect_equal "$(stat -c %Y suite.baselines/flat/a.y4m.txt)" 1000
    regress check suite.json
}

test_the_command_of_a_failure_runs_that_case_alone() {
    # shellcheck disable=SC2016 # it must not be run
    local name names=('*' $'z\n\x01\xff\\' 'é $(touch ran) '"'") place
    for name in "${names[@]}" other; do clip "$name.y4m" 1; done
    suite '["?*.y4m"]'
    regress record suite.json
    for name in "${names[@]}" other; do clip "$name.y4m" 1 0; done
    expect_failure 1 '4 of 4 cases failed' regress check suite.json --report report
    for place in 0 1 2 3; do
        expect_failure 1 '1 of 1 cases failed' bash -c "$(jq -r ".cases[$place].command" report/report.json)"
    done
    [ ! -e ran ]
}

test_shards_share_out_the_cases() {
    local name shard
    for name in a b c; do clip $name.y4m 1; done
    suite '["*.y4m"]'
    for shard in 0 1; do regress record suite.json --shard $shard --shards 2; done >lines
    expect_equal "$(awk '{ printf "%s ", $3 }' lines)" "a.y4m c.y4m b.y4m "
    expect_equal "$(regress check suite.json --shard 3 --shards 4)" ""
    expect_failure 2 'K below N' regress check suite.json --shard 2 --shards 2
    expect_failure 2 'need each other' regress check suite.json --shards 2
}

test_baselines_are_read_as_git_may_leave_them() {
    clip a.y4m 2
    suite '["a.y4m"]' '"baselines": "kept",'
    regress record suite.json
    local baseline=kept/flat/a.y4m.txt
    cp $baseline good
    { printf '\xef\xbb\xbf' && sed 's/$/ \r/' good && echo; } >$baseline
    regress check suite.json
    head -n -2 good >$baseline
    expect_causes '[["error"]]' 'a.y4m.txt: it is cut short'
    sed '/^1 1/d' good >$baseline
    expect_causes '[["error"]]' 'the count is wrong'
    sed '/^1 1/i <<<<<<< HEAD' good >$baseline
    expect_causes '[["error"]]' 'a.y4m.txt: line 12: expected a frame'
    sed '1s/1/2/' good >$baseline
    expect_causes '[["error"]]' 'nrfilter-baseline version 2'
}

test_recording_again_replaces_the_pictures() {
    clip a.y4m 3
    suite '["a.y4m"]' '"pictures": true,'
    regress record suite.json
    clip a.y4m 3 1
    regress record suite.json
    expect_equal "$(find suite.baselines -name '*.png' | wc -l)" 3
    suite '["a.y4m"]'
    regress record suite.json
    expect_equal "$(ls suite.baselines/flat)" a.y4m.txt
}

test_names_start_from_the_suite_and_each_model_loads_once() {
    mkdir 'set [1]'
    cp -r "$NRFILTER_MODEL" 'set [1]/own'
    clip 'set [1]/a [2].y4m' 1
    jq -n '{videos: ["*.y4m", "a [2].y4m"], optionSets: [
        {name: "a", model: "own"}, {name: "b"}, {name: "../c", options: ["-m", "./own/"]}
    ] | map(.options += ["--intensity=0"])}' >'set [1]/suite.json'
    regress record -v 'set [1]/suite.json' >lines 2>log
    expect_equal "$(grep -c 'loading the model' log)" 2
    expect_equal "$(find 'set [1]/suite.baselines' -name '*.txt' | wc -l)" 3
    regress check 'set [1]/suite.json'
}

test_file_names_stay_text() {
    local name=$'<img src=x onerror="alert(1)">&amp;\']]>é'
    clip "$name.y4m" 1
    clip $'z\n\x01\xff%s.y4m' 1
    suite '["*.y4m"]'
    regress record suite.json
    clip "$name.y4m" 1 0
    expect_causes '[["input"],[]]' 'the input changed'
    expect_equal "$(wc -l <lines)" 2
    expect_equal "$(jq -r '.cases[0].video' report/report.json)" "$name.y4m"
    expect_equal "$(xmllint --xpath 'string(//testcase[failure]/@name)' report/junit.xml)" "$name.y4m"
    expect_equal "$(xmllint --html --xpath 'string(//summary/bdi)' report/index.html 2>/dev/null)" "$name.y4m"
    expect_equal "$(xmllint --html --xpath 'string(//pre)' report/index.html 2>/dev/null)" \
        "$(jq -r '.cases[0].command' report/report.json)"
    cat report/* | iconv -f UTF-8 -t UTF-8 >/dev/null
    expect_equal "$(grep -Ec '<script|<img src=x|(src|href)="[^d#]' report/index.html)" 0
}

# refused TEXT PATTERN
refused() {
    echo "$1" >suite.json
    expect_failure 1 "suite.json: .*$2" regress record suite.json
}

test_a_wrong_suite_is_refused() {
    refused '{"videos": ["a"],}' 'line 1: not valid JSON'
    refused '{"videos": []}' 'has no "videos"'
    refused '{"videos": "a"}' '"videos" must be a list'
    refused '{"videos": ["a"], "minPsnr": 0}' '"minPsnr" must be .* from 1 to 200'
    refused '{"videos": ["a"], "digest": true}' 'unknown key "digest"'
    refused '{"format": "nrfilter-suite", "version": 2, "later": 1}' 'nrfilter-suite version 2'
    refused '{"videos": ["a"], "optionSets": [{"name": "s"}, {"name": "s"}]}' 'the same name'
    local start='{"videos": ["a"], "optionSets": [{"name": "s", "options":'
    refused "$start [\"--tone\", 1]}]}" 'options: each element must be a string'
    refused "$start [\"--colour\"]}]}" 'option set "s": .*--colour'
    refused "$start [\"--noise\", \"native\"]}]}" 'portable noise'
    refused "$start [\"--hashes\", \"x\"]}]}" 'writes no video'
    refused "$start [\"--route\", \"cpu\"]}]}" 'every route'
    [ ! -e suite.baselines ]
}

test_the_example_records_and_checks() {
    skip_if_sanitized
    cp -r "$SOURCE/examples/regress" .
    make-model constant constant 0.25 0 0 0
    mkdir regress/clips
    clip a.y4m 1
    ffmpeg -v error -i a.y4m regress/clips/a.mp4
    regress record -m constant regress/suite.json
    regress/ci.sh regress/suite.json report -m constant --route cpu
    xmllint --xpath '//testsuite[@tests=2 and @failures=0]' report/junit.xml
    rm regress/clips/a.mp4
    expect_failure 1 'report/index.html' regress/ci.sh regress/suite.json report -m constant --route cpu
}

run_tests "$@"
