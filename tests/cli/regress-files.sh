#!/bin/bash
# nrtool regress replaces only files of its own formats without -y, and never an input.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/regress.sh
source "$SOURCE/tests/support/regress.sh"

record_a_clip() {
    clip a.y4m 1
    suite '["a.y4m"]' '"pictures": true, "frames": true,'
    regress record suite.json --report report
}

test_a_report_replaces_only_a_report() {
    record_a_clip
    regress check suite.json --report report
    local file
    for file in report/{report.json,junit.xml,index.html}; do
        case $file in
        *.json) echo '{"format": "other"}' ;;
        *.xml) echo '<?xml version="1.0" encoding="UTF-8"?><project/>' ;;
        *.html) echo '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>My page</title>' ;;
        esac >mine
        cp mine "$file"
        expect_failure 1 "$file: the file exists, and holds something else" \
            regress check suite.json --report report >lines
        [ ! -s lines ] || fail "a case ran first"
        cmp mine "$file"
        regress check suite.json --report report -y
        regress check suite.json --report report
    done
}

test_recording_replaces_only_its_own_files() {
    record_a_clip
    local file
    for file in suite.baselines/flat/{a.y4m.txt,a.y4m.*/*}; do
        echo mine >"$file"
        expect_failure 1 '1 of 1 cases failed' regress record suite.json >lines
        grep -q "$file: the file exists, and holds something else" lines
        expect_equal "$(cat "$file")" mine
        regress record suite.json -y
    done
    regress check suite.json
}

test_recording_removes_only_its_own_files() {
    record_a_clip
    local folder=suite.baselines/flat/a.y4m.pictures
    cp $folder/*.png $folder/fedcba9876543210.png
    echo mine >$folder/0123456789abcdef.png
    suite "[\"a.y4m\", \"$folder/fedcba9876543210.png\"]"
    regress record suite.json
    expect_equal "$(cd $folder && echo *)" "0123456789abcdef.png fedcba9876543210.png"
}

test_no_input_is_replaced_even_with_y() {
    cp -r "$NRFILTER_MODEL" own
    export NRFILTER_MODEL=own
    record_a_clip
    local input
    for input in suite.json a.y4m own/manifest.json suite.baselines/flat/a.y4m.txt; do
        cp $input before
        ln -sf ../$input report/report.json
        expect_failure 1 'report.json: the report would overwrite' regress check suite.json --report report -y
        cmp before $input
    done
    cp a.y4m before
    ln -f a.y4m suite.baselines/flat/a.y4m.txt
    expect_failure 1 '1 of 1 cases failed' regress record suite.json -y >lines
    grep -q 'the baseline would overwrite the input' lines
    cmp before a.y4m
}

run_tests "$@"
