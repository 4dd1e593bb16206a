#!/bin/bash
# Masks, passes, --network-scale and --steady through the programs: files, stored work, captures and suites.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

make-model "$SCRATCH/changed" changed

# The left half is black, and the right half white.
HALVES='color=black:s=96x64:r=25,drawbox=x=48:c=white:t=fill'
# The same, but the white part grows by 8 columns a frame.
WIPE="color=s=96x64:r=25,format=gray,geq=lum='255*gte(X,48-8*N)'"

# make_mask FILE GRAPH FRAMES [FFMPEG-OPTION]...
make_mask() { ff -f lavfi -i "$2" -frames:v "$3" "${@:4}" "$1"; }

# columns FILE FIRST COUNT [FIRST-FRAME]: the hashes of those columns of each frame.
columns() { ff -i "$1" -vf "trim=start_frame=${4:-0},crop=$3:64:$2:0" -an -f framemd5 - | grep -v '^#' | cut -d, -f6; }

expect_different() {
    [ "$("$1" "$2" "${@:4}")" != "$("$1" "$3" "${@:4}")" ] || fail "$1: $2 and $3 are the same"
}

# Every option at once. The first pass finds the motion, and the second takes it at another size.
EVERYTHING=(--mask wipe.mkv --steady 0.8 --control-mask control.png --mask-mode mean
    --then "$SCRATCH/changed" --network-scale 0.5 --intensity 0.5 --control-mask off)

make_everything() {
    make_shots in.mkv 2
    make_mask wipe.mkv "$WIPE" 6 -c:v ffv1
    make_mask control.png rgbtestsrc=s=40x30 1
}

test_a_mask_as_people_save_it() {
    make_clip in.mkv 1 -c:v ffv1 -an
    filter in.mkv whole.y4m
    make_mask grey.png "$HALVES" 1 -pix_fmt gray
    filter --mask grey.png in.mkv wanted.y4m
    expect_same columns in.mkv wanted.y4m 0 48
    expect_same columns whole.y4m wanted.y4m 52 44
    expect_different columns in.mkv wanted.y4m 48 48

    convert grey.png PNG48:deep.png
    convert grey.png -type Bilevel bilevel.png
    make_mask limited.mkv "$HALVES" 1 -c:v ffv1
    make_mask linear.exr "$HALVES,format=gray" 1 -pix_fmt grayf32le
    make_mask 'numbered 100%.tif' "$HALVES" 1 -pix_fmt gray -update 1
    convert grey.png -type Palette PNG8:palette.png
    convert -size 96x64 xc:white grey.png -compose CopyOpacity -composite PNG32:transparent.png
    for mask in deep.png bilevel.png limited.mkv linear.exr 'numbered 100%.tif' palette.png transparent.png; do
        filter -y --strict --mask "$mask" in.mkv out.y4m
        cmp out.y4m wanted.y4m || fail "$mask gives another result"
    done
    filter -y --mask <(cat grey.png) in.mkv out.y4m
    cmp out.y4m wanted.y4m

    for size in 24:16 500:200; do
        make_mask scaled.png "$HALVES,scale=$size:flags=neighbor" 1
        filter -y --mask scaled.png in.mkv out.y4m
        expect_same columns in.mkv out.y4m 0 46
        expect_same columns whole.y4m out.y4m 54 42
    done
}

test_a_moving_mask_keeps_in_step() {
    make_clip in.mkv 4 -c:v ffv1
    make_mask wipe.mkv "$WIPE" 5 -c:v ffv1
    make_mask 'wipe%02d.png' "$WIPE" 4 -start_number 7
    filter --history off --mask wipe.mkv in.mkv out.y4m
    expect_same columns in.mkv out.y4m 0 24
    expect_equal "$(diff <(columns in.mkv 32 8) <(columns out.y4m 32 8) | head -n 1)" 3,4c3,4
    filter --history off --mask 'wipe%02d.png' --start 2 in.mkv end.y4m
    expect_equal "$(columns end.y4m 0 96)" "$(columns out.y4m 0 96 2)"
}

test_a_bad_mask_is_refused_and_loses_nothing() {
    make_clip in.mkv 3
    make_mask short.mkv "$WIPE" 1 -c:v ffv1
    make_mask 'gap%d.png' "$WIPE" 4
    rm gap2.png
    make_mask black.png color=black 1
    expect_failure 1 'mask: short.mkv: it ends after 1 frame, before the input' filter --mask short.mkv in.mkv out.mkv
    expect_failure 1 'control-mask: gap%d.png' filter --control-mask gap%d.png in.mkv out.mkv
    expect_failure 1 'missing.png: No such file' filter --mask missing.png in.mkv out.mkv
    expect_failure 1 'mask' filter -y --mask black.png in.mkv black.png
    expect_failure 2 'regular files' filter --resume --mask <(cat black.png) in.mkv out.mkv
    expect_files black.png gap1.png gap3.png gap4.png in.mkv short.mkv
    expect_failure 0 'black or transparent all over' filter --mask black.png --frames 1 in.mkv out.mkv
}

test_options_that_cannot_work_are_refused() {
    expect_failure 2 'at most 4 passes' filter --passes 3 --then builtin --passes 2 in.mkv out.mkv
    expect_failure 2 'then: a frame takes at most 4' filter --then a --then b --then c --then d in.mkv out.mkv
    expect_failure 2 'steady needs a history' filter --steady 0.5 --then builtin --history off in.mkv out.mkv
    expect_failure 2 'mask-mode needs --control-mask' filter --mask-mode min in.mkv out.mkv
    make_clip in.mkv 1
    expect_failure 1 nowhere filter --then nowhere in.mkv out.mkv
}

test_the_options_after_then_are_its_own() {
    make_clip in.mkv 2
    make_mask grey.png "$HALVES" 1
    run() { filter --hashes "$1" "${@:2}" -y in.mkv out.y4m; }
    run once.txt --intensity 0.5
    run twice.txt --intensity 0.5 --passes 2
    expect_different frame_lines once.txt twice.txt
    run then.txt --intensity 0.5 --then "$NRFILTER_MODEL" --intensity 0.5
    expect_same frame_lines twice.txt then.txt
    run idle.txt -m "$SCRATCH/changed" --intensity 0 --then "$NRFILTER_MODEL" --intensity 0.5
    expect_same frame_lines once.txt idle.txt
    run masked.txt --mask grey.png --then "$SCRATCH/changed" --style natural
    expect_same columns in.mkv out.y4m 0 48
    grep -Eq '^# model [0-9a-f]{64}\+[0-9a-f]{64}$' masked.txt
    grep -q -- '--mask=grey.png --then --style=natural --mask=grey.png$' masked.txt
}

test_resuming_gives_the_whole_runs_frames() {
    make_everything
    filter "${EVERYTHING[@]}" --hashes whole.txt in.mkv whole.mkv

    start_resumable 3 "${EVERYTHING[@]}" --checkpoint 0 --queue-depth 1 in.mkv out.mkv
    stop_resumable KILL
    cp control.png kept.png
    make_mask control.png smptebars 1
    expect_failure 1 'the mask differs' filter "${EVERYTHING[@]}" --resume --hashes resumed.txt in.mkv out.mkv
    cp kept.png control.png
    expect_failure 1 'the model differs' \
        filter "${EVERYTHING[@]/%changed/shallow}" --resume --hashes resumed.txt in.mkv out.mkv
    expect_failure 0 'resuming at frame' filter "${EVERYTHING[@]}" --resume --hashes resumed.txt in.mkv out.mkv
    expect_same frame_lines whole.txt resumed.txt
    expect_failure 0 'skipped' filter "${EVERYTHING[@]}" --resume in.mkv out.mkv
    make_mask control.png smptebars 1
    expect_failure 1 'the mask differs' filter "${EVERYTHING[@]}" --resume in.mkv out.mkv
}

test_chunks_give_the_whole_runs_frames() {
    make_everything
    make_shots in.mkv 3
    make_mask wipe.mkv "$WIPE" 9 -c:v ffv1
    filter "${EVERYTHING[@]}" --hashes whole.txt in.mkv whole.mkv
    nrtool split in.mkv plan.json --chunks 2
    for chunk in 0 1; do
        filter "${EVERYTHING[@]}" --plan plan.json --chunk $chunk --hashes $chunk.txt in.mkv $chunk.mkv
    done
    expect_equal "$(frame_lines 0.txt 1.txt)" "$(frame_lines whole.txt)"
    nrtool join plan.json joined.mkv 0.mkv 1.mkv
    make_mask control.png smptebars 1
    filter "${EVERYTHING[@]}" -y --plan plan.json --chunk 1 in.mkv 1.mkv
    expect_failure 1 'the mask differs' nrtool join plan.json mixed.mkv 0.mkv 1.mkv
}

test_each_pass_is_captured_and_runs_again() {
    make_everything
    filter "${EVERYTHING[@]}" --frames 2 --capture caps --capture-frames 1 in.mkv out.mkv
    nrtool parity --route cpu --repeat 1 caps/pass-1/frame-000001 >first.txt
    nrtool parity --route cpu --repeat 1 -m "$SCRATCH/changed" caps/frame-000001 >last.txt
    for tensor in motion steady handed-on; do grep -q "^$tensor .*bit-exact" first.txt; done
    for tensor in past history result-y result-cr; do grep -q "^$tensor .*bit-exact" last.txt; done
    cmp caps/pass-1/frame-000001/handed-on.f32 caps/frame-000001/earlier-passes.f32
    expect_equal "$(jq -c '[.nrfilter.version, .sourceDimensions]' caps/frame-000001/manifest.json)" '[2,[48,32]]'
    nrtool diff caps/pass-1 caps/pass-1
    nrtool show caps/frame-000001 result result.png
    expect_equal "$(identify -format %wx%h result.png)" 96x64
    head -c $((96 * 64)) /dev/zero >caps/frame-000001/mask.u8
    expect_failure 1 result-y nrtool parity --route cpu --repeat 1 -m "$SCRATCH/changed" caps/frame-000001
}

# A black mask scales a negative change to -0 in C, but a GPU may give +0.
test_a_pass_hands_on_zeros_without_a_sign() {
    make_everything
    filter "${EVERYTHING[@]}" --frames 1 --capture caps --capture-frames 0 in.mkv out.mkv
    local tensor
    words() { od -An -v -w4 -tx4 "$1" | grep -c "$2" || true; }
    expect_equal "$(words caps/pass-1/frame-000000/handed-on.f32 80000000)" 0

    cp -r caps signed
    for tensor in pass-1/frame-000000/handed-on.f32 frame-000000/earlier-passes.f32; do
        perl -0777 -ne 'print pack "V*", map { $_ || 0x80000000 } unpack "V*"' caps/$tensor >signed/$tensor
        expect_true "$(words signed/$tensor 80000000) > 1000"
    done
    nrtool parity --route cpu --repeat 1 signed/pass-1/frame-000000
    nrtool parity --route cpu --repeat 1 -m "$SCRATCH/changed" signed/frame-000000
    nrtool diff caps/frame-000000 signed/frame-000000
}

test_a_suite_finds_its_masks_and_models_and_notices_a_change() {
    mkdir suite
    make_clip suite/in.mkv 1
    make_mask suite/mask.png "$HALVES" 1
    cp -r "$SCRATCH/changed" suite/second
    jq -n '{format: "nrfilter-suite", version: 1, videos: ["in.mkv"], optionSets: [
        {name: "two", digests: true, options: ["--mask", "mask.png", "--then", "second", "--network-scale", "0.5"]},
        {name: "one"}]}' >suite/suite.json
    nrtool regress record --route cpu suite/suite.json
    nrtool regress check --route cpu suite/suite.json
    make_mask suite/mask.png "$HALVES,hflip" 1
    expect_failure 1 '1 of 2 cases failed' nrtool regress check --route cpu suite/suite.json >cases.txt
    grep -q 'two: in.mkv: .*input' cases.txt
}

# rows FILE FIRST COUNT
rows() { ff -i "$1" -vf "crop=96:$3:0:$2" -f md5 -; }

test_the_recipes() {
    make_clip in.mkv 2 -an -c:v ffv1
    "$SOURCE/examples/recipes/spare-a-region" in.mkv spared.y4m --route cpu
    expect_same rows in.mkv spared.y4m 50 14
    expect_different rows in.mkv spared.y4m 0 46

    "$SOURCE/examples/recipes/twice-in-the-middle" in.mkv middle.y4m --route cpu
    expect_same columns in.mkv middle.y4m 0 4
    expect_different columns in.mkv middle.y4m 40 16

    # A control mask without red leaves only what the denoiser did.
    make_mask green.png color=0x00ff00,format=rgb24 1
    render() { "$SOURCE/examples/recipes/denoise-and-render" "$NRFILTER_MODEL" in.mkv "$@" --route cpu --frames 1; }
    filter -m builtin --frames 1 in.mkv denoised.y4m
    render held.y4m --control-mask green.png
    cmp denoised.y4m held.y4m
    render twice.y4m --passes 2
    expect_different rows denoised.y4m twice.y4m 0 64
}

run_tests "$@"
