#!/bin/bash
# A job that is broken off goes on to the frames of an unbroken one.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make_shots "$SCRATCH/in.mp4" 4
make_shots "$SCRATCH/long.mp4" 100

need_whole_run() {
    skip_if_sanitized
    [ -f ../whole.mkv ] || filter -c ffv1 --hashes ../whole.txt ../in.mp4 ../whole.mkv
}

# break_off SIGNAL FRAMES ARGUMENT...: once a checkpoint has that many frames.
break_off() {
    start_resumable $(($2 + 1)) --checkpoint 0 "${@:3}"
    stop_resumable "$1"
}

test_each_signal_then_other_threads_and_reports() {
    need_whole_run
    break_off INT 1 ../in.mp4 out.mkv -c ffv1 -j 1
    break_off KILL 3 ../in.mp4 out.mkv -c ffv1 --queue-depth 1
    break_off TERM 6 ../in.mp4 out.mkv -c ffv1 -v
    expect_files out.mkv.nrfilter-resume
    filter --resume -c ffv1 --hashes h.txt --stats stats.json ../in.mp4 out.mkv
    cmp h.txt ../whole.txt
    expect_same video_sums out.mkv ../whole.mkv
    expect_same sound_sums out.mkv ../whole.mkv
    jq -e '.frames == 12 and .resumed_at >= 6 and .frames_this_run == 12 - .resumed_at and .cuts == [4, 8]' stats.json
    expect_files h.txt out.mkv stats.json
    expect_failure 0 'skipped' filter --resume -c ffv1 ../in.mp4 out.mkv
    expect_files h.txt out.mkv stats.json
}

# 83 such characters and the extension are 253 bytes, where a name may have 255.
test_names_near_the_limit_have_their_own_checkpoints() {
    need_whole_run
    local title
    title=$(printf '映%.0s' {1..82})
    break_off TERM 2 ../in.mp4 "$title前.mkv" -c ffv1
    break_off TERM 2 ../in.mp4 "$title後.mkv" -c ffv1 --seed 5
    [ -d "$(printf '映%.0s' {1..21})-$(printf %s "$title前.mkv" | sha256sum | cut -c1-16).nrfilter-resume" ]
    filter --resume -c ffv1 --stats stats.json ../in.mp4 "$title前.mkv"
    jq -e '.resumed_at >= 2' stats.json
    expect_same video_sums "$title前.mkv" ../whole.mkv
    filter --resume -c ffv1 --seed 5 ../in.mp4 "$title後.mkv"
    expect_files stats.json "$title前.mkv" "$title後.mkv"
}

test_a_signal_saves_the_frames_since_the_last_checkpoint() {
    need_whole_run
    start_resumable 2 -c ffv1 --frames 6 ../in.mp4 out.mkv
    stop_resumable TERM
    grep -q 'saved a checkpoint' ../job.log
    [ "$(saved_frames out.mkv)" -ge 2 ]
    filter --resume -c ffv1 --frames 6 ../in.mp4 out.mkv
    expect_equal "$(video_sums out.mkv)" "$(video_sums ../whole.mkv | sed -n 1,6p)"
}

# An option that the checkpoint does not record stands in for an encoder whose defaults have changed.
test_another_encoder_is_refused_before_the_work() {
    local state=out.mkv.nrfilter-resume/checkpoint.json
    break_off TERM 2 ../long.mp4 out.mkv --intensity 0 -c ffv1 -e level=1
    sed -i s/level=1/level=3/ $state
    cp $state saved.json
    expect_failure 1 'cannot resume: .*another version of FFmpeg' \
        plain --resume --checkpoint 0 -c ffv1 -e level=3 ../long.mp4 out.mkv
    cmp $state saved.json
    sed -i s/level=3/level=1/ $state
    plain --resume -c ffv1 -e level=1 ../long.mp4 out.mkv
    expect_equal "$(video_sums out.mkv | cut -d, -f6)" "$(video_sums ../long.mp4 | cut -d, -f6)"
}

test_changes_are_refused_by_name() {
    cp ../long.mp4 in.mp4
    local state=out.mkv.nrfilter-resume/checkpoint.json
    break_off TERM 2 in.mp4 out.mkv --intensity 0 --seed 5
    again() { plain --resume --seed 5 "$@" in.mp4 out.mkv; }
    expect_failure 1 '--seed=5 before, --seed=6 now.*remove out.mkv.nrfilter-resume' again --seed 6
    expect_failure 1 '--seed=5 before, but not now' again --seed 0
    expect_failure 1 '--crf=30 now' again --crf 30
    expect_failure 1 '--frames=290 now' again --frames 290
    make-model changed changed
    expect_failure 1 'the model differs' again -m changed

    cp $state saved.json
    local pattern edit
    while IFS='|' read -r pattern edit; do
        jq "$edit" saved.json >$state
        expect_failure 1 "$pattern" again
    done <<'END'
the frame version differs: 9 before|.frame_version = 9
the arithmetic differs: blackwell before|.arithmetic = "blackwell"
version 2|.version = 2
segment_ends|.segment_ends = [2, 1]
last frame|.segment_ends[-1] += 1
damaged|.history_sha256 = ("0" * 64)
END
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' saved.json; } >$state

    printf x | dd of=in.mp4 bs=1 seek=$(($(stat -c %s in.mp4) / 2)) conv=notrunc status=none
    expect_failure 1 'the input differs: in.mp4' again
    cp ../long.mp4 in.mp4
    again --strict
    expect_same video_times in.mp4 out.mkv
}

with_flows() { filter --resume -c ffv1 --frames 5 --motion-in flow%d.flo "$@" ../in.mp4 out.mkv; }

test_changed_motion_files_and_damaged_pieces_are_refused() {
    skip_if_sanitized
    make_flows 4
    expect_failure 1 'flow4.flo' with_flows --checkpoint 0 --hashes h.txt
    make_flows 5
    local state=out.mkv.nrfilter-resume file
    for file in flow1.flo $state/segment-000001 $state/hashes-000000; do
        cp "$file" saved
        flip_byte "$file"
        expect_failure 1 'cannot resume: .*has changed, or is damaged' with_flows --hashes h.txt
        rm "$file"
        expect_failure 1 "cannot resume: .*$file: No such file" with_flows --hashes h.txt
        mv saved "$file"
    done
    echo mine >$state/notes.txt
    with_flows --hashes h.txt
    expect_equal "$(frame_lines h.txt | cut -d' ' -f1 | xargs)" '0 1 2 3 4'
    expect_equal "$(ls -A $state)" notes.txt
    flip_byte flow4.flo
    expect_failure 1 "not this job's finished output: the --motion-in files differ" with_flows
}

test_a_changed_playlist_member_is_refused() {
    cp ../long.mp4 a.mp4
    cp ../long.mp4 b.mp4
    printf 'ffconcat version 1.0\nfile a.mp4\nfile b.mp4\n' >list.ffconcat
    break_off TERM 2 list.ffconcat out.mkv --intensity 0 -c ffv1
    flip_byte b.mp4
    expect_failure 1 'a file that list.ffconcat names has changed' plain --resume -c ffv1 list.ffconcat out.mkv
    cp ../long.mp4 b.mp4
    plain --resume -c ffv1 list.ffconcat out.mkv
    expect_equal "$(video_times out.mkv | wc -l)" 600
}

test_an_input_that_changes_under_a_job() {
    cp ../long.mp4 in.mp4
    start_resumable 2 --intensity 0 --checkpoint 0 -c ffv1 in.mp4 out.mkv
    kill -STOP $!
    cp ../in.mp4 new.mp4
    mv new.mp4 in.mp4
    kill -CONT $!
    expect_exit 1 $!
    rm "$SCRATCH/hashes.fifo"
    grep 'the input differs: in.mp4' ../job.log
    [ ! -e out.mkv ]
}

test_a_full_disk() {
    plain -c ffv1 ../long.mp4 whole.mkv
    (
        ulimit -f $(($(stat -c %s whole.mkv) / 2048))
        expect_failure 1 'File too large' plain --resume --checkpoint 0 -c ffv1 ../long.mp4 out.mkv
    )
    expect_files out.mkv.nrfilter-resume whole.mkv
    plain --resume -c ffv1 ../long.mp4 out.mkv
    expect_same video_sums out.mkv whole.mkv
    expect_same sound_sums out.mkv whole.mkv
}

test_one_job_at_a_time_and_only_files() {
    mkdir out.mkv.nrfilter-resume
    expect_failure 1 'another nrfilter is working on it' \
        flock out.mkv.nrfilter-resume/lock nrfilter --resume ../in.mp4 out.mkv
    expect_failure 2 'regular files' plain --resume ../in.mp4 -
    expect_failure 2 'regular files' plain --resume - other.mkv <../in.mp4
    expect_failure 1 'missing.mp4' plain --resume missing.mp4 other.mkv
    echo old >old.mkv
    expect_failure 1 'missing.mp4' plain --resume missing.mp4 old.mkv
    touch empty.mkv
    expect_failure 1 'the file exists' plain --resume ../in.mp4 empty.mkv
    expect_files empty.mkv old.mkv out.mkv.nrfilter-resume
}

test_a_trimmed_job() {
    skip_if_sanitized
    plain --start 30 --frames 200 -c ffv1 ../long.mp4 whole.mkv
    break_off KILL 9 ../long.mp4 out.mkv --intensity 0 --start 30 --frames 200 -c ffv1
    plain --resume --start 30 --frames 200 -c ffv1 ../long.mp4 out.mkv
    expect_same video_sums out.mkv whole.mkv
    expect_same sound_sums out.mkv whole.mkv
}

test_numbered_pictures() {
    mkdir in out whole
    ff -i ../long.mp4 -frames 100 -start_number 1001 in/%04d.png
    plain --sequence in/%04d.png whole/%04d.png
    break_off KILL 3 in/%04d.png out/%04d.png --intensity 0 --sequence
    cp out/1001.png saved.png
    flip_byte out/1001.png
    expect_failure 1 'cannot resume: .*is damaged' plain --resume --sequence in/%04d.png out/%04d.png
    mv saved.png out/1001.png
    echo mine >out/1100.png
    expect_failure 1 '1100.png: the file exists' plain --resume --sequence in/%04d.png out/%04d.png
    expect_equal "$(cat out/1100.png)" mine
    rm out/1100.png
    plain --resume --sequence in/%04d.png out/%04d.png
    diff -r out whole
}

run_tests "$@"
