#!/bin/bash
# Many inputs into one folder.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_clip "$SCRATCH/a.mp4" 2
make_clip "$SCRATCH/b.mkv" 3 -s 80x48

test_one_bad_file_does_not_stop_the_rest() {
    echo text >bad.mp4
    expect_failure 1 '2 filtered, 0 skipped, 2 failed' \
        filter -v --stats stats.json --out-dir deep/out bad.mp4 ../a.mp4 missing.mp4 ../b.mkv
    grep -q '^nrfilter: bad.mp4: ' stderr.txt
    expect_equal "$(grep -c 'route cpu' stderr.txt)" 1
    expect_equal "$(jq -c '[.files[] | [.result, .frames]]' stats.json)" \
        '[["failed",null],["filtered",2],["failed",null],["filtered",3]]'
    filter ../b.mkv alone.mkv
    expect_same video_sums alone.mkv deep/out/b.mkv
    cd deep/out
    expect_files a.mp4 b.mkv
}

test_resume_skips_finished_outputs() {
    ff -i ../a.mp4 -frames 1 still.png
    plain --resume --out-dir out ../a.mp4 still.png
    local before
    before=$(stat -c '%i %z' out/*)
    expect_failure 0 '1 filtered, 2 skipped, 0 failed' plain --resume -y --out-dir out ../a.mp4 still.png ../b.mkv
    expect_equal "$(stat -c '%i %z' out/a.mp4 out/still.png)" "$before"
    expect_failure 1 'a.mp4: the file exists' plain --out-dir out ../a.mp4
    cd out
    expect_files a.mp4 b.mkv still.png
}

test_two_inputs_never_share_a_name() {
    cp ../a.mp4 a.mp4
    cp ../b.mkv a.mkv
    expect_failure 1 'would both be written to out/a.mp4' plain -y --out-dir out a.mp4 ../b.mkv ../a.mp4
    expect_failure 1 'would both be written to out/a.nut' plain -y -f nut --out-dir out a.mp4 a.mkv
    expect_failure 1 'would overwrite the input' plain -y --out-dir . a.mp4
    mkdir other
    ln -s ../a.mp4 other/link.mp4
    expect_failure 1 'would overwrite the input other/link.mp4' plain -y --out-dir . ../a.mp4 other/link.mp4
    expect_failure 2 'names' plain --out-dir out -
    expect_files a.mkv a.mp4 other
}

test_a_bad_model_is_said_once() {
    expect_failure 1 nowhere plain -m nowhere --out-dir out ../a.mp4 ../b.mkv
    expect_equal "$(wc -l <stderr.txt)" 1
}

test_stats_are_utf8_whatever_the_names() {
    expect_failure 1 'No such file' plain --stats stats.json --out-dir out $'caf\xe9.mp4'
    expect_equal "$(grep -c $'caf\xef\xbf\xbd.mp4' stats.json)" 3
}

run_tests "$@"
