#!/bin/bash
# Which outputs --resume takes for finished.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_clip "$SCRATCH/in.mkv" 6

again() { plain --resume "$@" in.mkv out.mkv; }

# expect_kept CAUSE OPTION...: the output is refused for that cause, and stays as it is.
expect_kept() {
    cp out.mkv before
    expect_failure 1 "out.mkv: the file exists, but is not this job's finished output: .*$1" again "${@:2}"
    cmp before out.mkv
}

test_an_output_is_held_to_what_it_was_made_from() {
    cp ../in.mkv .
    again --crf 20
    expect_failure 0 skipped again --crf 20 --strict
    expect_kept '--crf=20 before, --crf=30 now' --crf 30
    expect_kept '--seed=4 now' --crf 20 --seed 4
    make-model changed changed
    expect_kept 'the model differs' --crf 20 -m changed

    flip_byte in.mkv
    expect_kept 'the input differs' --crf 20
    cp ../in.mkv .
    flip_byte out.mkv
    expect_kept 'it has changed since it was made' --crf 20
    flip_byte out.mkv
    expect_failure 0 skipped again --crf 20 --strict
}

test_a_job_without_resume_leaves_a_receipt_too() {
    cp ../in.mkv .
    plain --crf 20 in.mkv out.mkv
    expect_files in.mkv out.mkv
    expect_failure 0 skipped again --crf 20
    grep -q 'no receipt' stderr.txt && skip "this file system has no extended attributes"
    expect_kept '--crf=20 before' --crf 30
    make-model changed changed
    expect_kept 'the model differs' --crf 20 -m changed
}

test_a_file_without_a_receipt_is_decoded() {
    cp ../in.mkv .
    plain in.mkv whole.mkv
    echo text >out.mkv
    expect_kept 'cannot read it'
    head -c $(($(stat -c %s whole.mkv) * 2 / 3)) whole.mkv >out.mkv
    expect_kept ''
    cat in.mkv >out.mkv
    expect_kept 'it is a copy of the input' --intensity 1
    ff -i whole.mkv -frames:v 5 -c copy out.mkv
    expect_kept 'it has 5 frames, not 6'
    cat whole.mkv >out.mkv
    expect_kept 'another codec' -c ffv1
    expect_kept 'no receipt proves' --strict
    expect_failure 0 'it is whole, but no receipt' again
}

test_a_batch_makes_a_wrong_output_again_only_with_y() {
    mkdir out
    echo stump >out/in.mkv
    expect_failure 1 '0 filtered, 0 skipped, 1 failed' plain --resume --out-dir out ../in.mkv
    expect_equal "$(cat out/in.mkv)" stump
    expect_failure 0 '1 filtered, 0 skipped' plain --resume -y --out-dir out ../in.mkv
    expect_same video_times out/in.mkv ../in.mkv
}

# Numbered pictures have their receipt in a hidden file, whose name is longer than theirs.
test_pictures_with_names_near_the_limit_are_known_again() {
    mkdir render
    ff -i ../in.mkv "render/$(printf 'x%.0s' {1..247})%04d.png"
    expect_failure 0 '1 filtered, 0 skipped' plain --resume --sequence --out-dir out render
    expect_failure 0 '0 filtered, 1 skipped' plain --resume --sequence --strict --out-dir out render
}

test_strict_does_not_accept_an_output_with_losses() {
    cp ../in.mkv .
    expect_failure 0 dropped plain --resume in.mkv out.y4m
    expect_failure 0 skipped plain --resume in.mkv out.y4m
    expect_failure 1 'made with losses' plain --resume --strict in.mkv out.y4m
}

run_tests "$@"
