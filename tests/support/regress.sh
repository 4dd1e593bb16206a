# shellcheck shell=bash
# For the tests of nrtool regress, after lib.sh. Most cases use --intensity 0, which leaves the network out.

make-model model shallow
export NRFILTER_MODEL=$SCRATCH/model

# clip FILE FRAMES [CUT]
clip() {
    make-pattern 64 48 "$2" 8 1 "${3:-99}" |
        ffmpeg -v error -f rawvideo -s 64x48 -i - -f yuv4mpegpipe - >"$1"
}

regress() {
    nrtool regress --route cpu "$@"
}

# suite VIDEOS [MORE-KEYS] [MORE-WORDS]
suite() {
    echo "{\"videos\": $1, ${2:-} \"optionSets\": [{\"name\": \"flat\", \"options\": [\"--intensity\", \"0\" ${3:-}]}]}" \
        >suite.json
}

# expect_causes CAUSES PATTERN: for the cases of suite.json, as a JSON list of lists.
expect_causes() {
    expect_failure 1 'cases failed' regress check suite.json --report report >lines
    expect_equal "$(jq -c '[.cases[].causes]' report/report.json)" "$1"
    grep -Eq -- "$2" lines || fail "no '$2' in: $(cat lines)"
}
