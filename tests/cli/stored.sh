#!/bin/bash
# What users stored with commit 53085d5 still opens whole. tests/stored/make-archive had it write these files.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"
unset NRFILTER_MODEL

unpack() { tar -xf "$SOURCE/tests/stored/53085d5.tar.xz" --no-same-owner; }

need_the_same_ffv1() {
    [[ $(ff -f lavfi -i color=s=96x64:d=0.04 -c:v ffv1 -f framecrc -) != *extradata* ]] ||
        skip "this FFmpeg's FFV1 does not join the archive's"
}

test_a_model_and_a_capture() {
    skip_if_sanitized
    unpack
    expect_equal "$(nrtool model info model | awk '$1 == "hash" { print $2 }')" "$(cat model.hash)"
    nrtool parity --route cpu -m model captures/frame-000001 |
        grep '^PASS: 36 bit-exact; .* are unchecked, since the capture holds only the network'
}

test_baselines() {
    unpack
    expect_equal "$(nrtool regress check --route cpu suite.json | grep -c '^passed')" 4
}

test_a_baseline_and_a_checkpoint_of_the_built_in_model() {
    skip_if_sanitized
    need_the_same_ffv1
    unpack
    nrtool regress check --route cpu denoised.json | grep '^passed'
    filter --resume -c ffv1 --frames 5 --hashes resumed.txt --stats stats.json shots.mkv denoised.mkv
    expect_equal "$(jq .resumed_at stats.json)" 2
    cmp resumed.txt denoised.txt
}

test_a_plan_of_the_built_in_model() {
    skip_if_sanitized
    unpack
    local model
    for model in builtin builtin@2; do
        filter -m $model -c ffv1 --plan plan.json --chunk 1 shots.mkv $model.mkv
    done
    expect_same video_sums builtin.mkv builtin@2.mkv
}

test_checkpoints_of_a_broadcast_and_a_playlist() {
    need_the_same_ffv1
    unpack
    local input name
    for input in late.ts list.m3u8; do
        name=${input%.*}
        plain --resume -c ffv1 --hashes resumed.txt --stats stats.json $input "$name.mkv"
        expect_equal "$(jq .resumed_at stats.json)" 2
        cmp resumed.txt "$name.txt"
        plain -y -c ffv1 $input whole.mkv
        expect_same video_sums "$name.mkv" whole.mkv
        expect_same sound_sums "$name.mkv" whole.mkv
    done
}

test_a_checkpoint_goes_on_with_its_own_codec() {
    unpack
    plain --resume --stats stats.json pal.mkv pal.mpg
    expect_equal "$(jq .resumed_at stats.json)" 2
    expect_equal "$(ffprobe -v error -count_frames -show_entries stream=codec_name,nb_read_frames -of csv=p=0 pal.mpg |
        cut -d, -f1,2)" mpeg1video,100
}

test_old_chunks_join_new_ones() {
    need_the_same_ffv1
    unpack
    plain -c ffv1 --plan plan.json --chunk 1 shots.mkv chunk-1.mkv
    plain -c ffv1 --plan plan.json --chunk 2 shots.mkv chunk-2.mkv
    nrtool join --input shots.mkv plan.json out.mkv chunk-?.mkv
    expect_same video_sums out.mkv shots.mkv
    expect_same sound_sums out.mkv shots.mkv

    plain -c ffv1 --plan late-plan.json --chunk 1 late.ts late-1.nut
    nrtool join --input late.ts late-plan.json late.mkv late-?.nut
    plain -c ffv1 late.ts whole.mkv
    expect_same video_sums late.mkv whole.mkv
}

test_finished_outputs_are_not_made_again() {
    unpack
    expect_failure 0 '0 filtered, 1 skipped' plain --resume --out-dir finished shots.mkv
    expect_failure 0 'skipped' plain --resume -c ffv1 --plan plan.json --chunk 0 shots.mkv chunk-0.mkv
}

test_work_on_linear_input_keeps_its_white() {
    skip_if_sanitized
    ff -f lavfi -i testsrc2=s=96x64:d=0.12 -pix_fmt gbrpf32le -f rawvideo in.raw
    local input=(--raw 96x64:gbrpf32le --in-transfer linear --scene-cut off)
    job() { filter -m ../shallow -y -c rawvideo --hashes h.txt "${input[@]}" "$@" in.raw out.nut; }
    job --frames 1 --paper-white 50 && mv h.txt scaled.txt
    job && mv h.txt plain.txt
    [ "$(frame_lines scaled.txt)" != "$(frame_lines -m 1 plain.txt)" ]

    nrtool split "${input[@]}" --frames 1 in.raw new.json --chunks 1
    jq 'del(.allows_fast)' new.json >old.json
    job --paper-white 50 --plan old.json --chunk 0
    expect_equal "$(frame_lines h.txt)" "$(frame_lines -m 1 plain.txt)"

    # A missing motion file stops the job. Its checkpoint is then made like an old one with the option.
    local state=out.nut.nrfilter-resume/checkpoint.json motion=(--motion-in flow%d.flo)
    make_flows 3
    job "${motion[@]}" && mv h.txt plain.txt
    rm flow2.flo
    expect_failure 1 flow2.flo job "${motion[@]}" --resume --checkpoint 0
    make_flows 3
    jq 'del(.pieces) | .frame_options |= "--paper-white=50 " + .' $state >old.json && mv old.json $state
    job "${motion[@]}" --resume --paper-white 50
    expect_same frame_lines h.txt plain.txt
}

run_tests "$@"
