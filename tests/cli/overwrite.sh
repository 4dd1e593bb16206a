#!/bin/bash
# No file is lost to an output or a side file.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_clip "$SCRATCH/in.mkv" 2

all_files() { find . ! -name stderr.txt \( -type f -exec cksum {} + -o -type l -print \) | sort; }

# expect_untouched PATTERN COMMAND...: it fails so, and leaves every file of the folder as it was.
expect_untouched() {
    local before
    before=$(all_files)
    expect_failure 1 "$@"
    expect_equal "$(all_files)" "$before"
}

test_a_side_file_replaces_only_its_own_kind() {
    cp ../in.mkv a.mkv
    cp ../in.mkv b.mkv
    echo '{"mine": true}' >mine.json
    expect_untouched 'a.mkv: the file exists, and holds something else' plain --out-dir 'done' --stats ./*.mkv
    expect_untouched 'mine.json: the file exists' plain --stats mine.json a.mkv out.mkv
    expect_untouched 'b.mkv: the file exists' plain --hashes b.mkv a.mkv out.mkv

    plain --stats stats.json --hashes hashes.txt --frames 1 a.mkv one.mkv
    expect_untouched 'hashes.txt: the file exists' plain --stats hashes.txt a.mkv out.mkv
    plain --stats stats.json --hashes hashes.txt a.mkv two.mkv
    expect_equal "$(jq .frames stats.json) $(frame_lines hashes.txt | wc -l)" '2 2'
    plain -y --stats mine.json a.mkv out.mkv
    expect_equal "$(jq .frames mine.json)" 2
}

test_nothing_that_is_read_is_written_even_with_y() {
    cp ../in.mkv member.mkv
    printf 'ffconcat version 1.0\nfile member.mkv\n' >list.ffconcat
    cp -r "$NRFILTER_MODEL" model
    make_flows 2
    nrtool split list.ffconcat plan.json --chunks 1
    ln member.mkv hard.mkv
    ln -s member.mkv soft.mkv
    local role name
    # shellcheck disable=SC2317 # expect_untouched calls it
    run() { plain -y -m model --motion-in flow%d.flo --plan plan.json --chunk 0 -f matroska "$@"; }
    while IFS='|' read -r role name; do
        expect_untouched "the output would overwrite $role" run list.ffconcat "$name"
        expect_untouched "--stats would overwrite $role" run --stats "$name" list.ffconcat out.mkv
        expect_untouched "--hashes would overwrite $role" run --hashes "$name" list.ffconcat out.mkv
    done <<END
the input|./list.ffconcat
a member of the input|member.mkv
a member of the input|hard.mkv
a member of the input|soft.mkv
a file of the model|model/manifest.json
a file of the model|$(find model -type f ! -name manifest.json -print -quit)
a file of --motion-in|flow1.flo
the plan|plan.json
END
    expect_untouched 'would overwrite a member' nrtool split -y list.ffconcat member.mkv --chunks 1
}

test_two_results_never_share_a_file() {
    ln -s out.mkv dangling
    expect_untouched '--stats would overwrite the output' plain -y --stats dangling ../in.mkv out.mkv
    expect_untouched '--stats would overwrite --hashes' plain -y --hashes same --stats ./same ../in.mkv out.mkv
    expect_untouched 'the output would overwrite --hashes' plain -y --sequence --hashes 0.png --start-number 0 ../in.mkv %d.png
    plain --hashes /dev/null --stats /dev/null ../in.mkv out.mkv
}

test_resume_replaces_no_picture_and_no_capture() {
    skip_if_sanitized
    echo mine >1.png
    expect_failure 1 '1.png: the file exists' plain --resume --sequence ../in.mkv %d.png
    expect_equal "$(cat 1.png)" mine

    filter --frames 1 --capture captures --capture-frames 0 ../in.mkv first.mkv
    expect_untouched 'the file exists' \
        filter --resume --frames 1 --seed 2 --capture captures --capture-frames 0 ../in.mkv second.mkv
    # What a killed run of the same job left is no obstacle.
    filter --resume --frames 1 --capture captures --capture-frames 0 ../in.mkv third.mkv
}

test_an_unwritable_side_file_is_found_before_the_work() {
    expect_untouched 'nowhere/stats.json: No such file' plain --stats nowhere/stats.json ../in.mkv out.mkv
    expect_untouched 'nowhere/hashes.txt: No such file' plain --hashes nowhere/hashes.txt ../in.mkv out.mkv
}

run_tests "$@"
