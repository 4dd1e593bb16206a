#!/bin/bash
# The built-in model, and its export.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

CLIP=/usr/lib/python3/dist-packages/imageio/resources/images/realshort.mp4

# cut_clip FRAMES OUTPUT [FILTER]
cut_clip() {
    ffmpeg -v error -i "$CLIP" -an -frames:v "$1" -vf "${3:-null}" "$2"
}

# expect_psnr VIDEO VIDEO LEAST
expect_psnr() {
    local psnr
    psnr=$(ffmpeg -i "$1" -i "$2" -lavfi psnr -f null - 2>&1 | grep -o 'average:[^ ]*')
    awk -v got="${psnr#*:}" -v least="$3" 'BEGIN { exit !(got == "inf" || got + 0 >= least) }' ||
        fail "$1 against $2: $psnr, wanted $3 dB"
}

test_it_is_the_default_and_removes_noise() {
    cut_clip 2 clean.y4m
    cut_clip 2 noisy.y4m noise=alls=18:allf=t # 28 dB
    nrfilter --route cpu noisy.y4m out.y4m 2>log.txt
    grep -q "denoiser, not NVIDIA's re-rendering" log.txt
    expect_equal "$(grep -c ignores log.txt)" 0
    expect_psnr out.y4m clean.y4m 35
}

test_clean_video_stays_and_ignored_options_are_named() {
    skip_if_sanitized
    cut_clip 2 clean.y4m
    nrfilter --route cpu clean.y4m plain.y4m
    expect_psnr plain.y4m clean.y4m 43
    nrfilter --route cpu --tone 2 --skin 1 --no-auto-mask --seed 5 clean.y4m set.y4m 2>log.txt
    expect_equal "$(grep -o 'ignores --[a-z-]*' log.txt | cut -c11- | xargs)" "tone skin no-auto-mask seed"
    cmp plain.y4m set.y4m
    nrfilter --route cpu --frames 1 --style natural clean.y4m styled.y4m 2>log.txt
    grep -q "ignores --style, which only sets the colour grade" log.txt
}

test_it_does_what_the_model_card_says() {
    skip_if_sanitized
    /usr/bin/python3 -c 'import cv2' || skip "no python3-opencv"
    BUILD=$BUILD PYTHONPATH=$SOURCE/train /usr/bin/python3 -B -m unittest discover "$SOURCE/tests/denoise" shipped_model.py
}

test_it_exports_as_a_whole_model() {
    skip_if_sanitized
    nrtool model export builtin exported
    expect_equal "$(nrtool model info exported | tail -n +2)" "$(nrtool model info builtin | tail -n +2)"
    nrtool model info builtin | grep -Eq '^live blocks +18$'
    nrtool model info builtin | grep -Eq '^work +378 GFLOP'
}

# A capture runs every block.
test_dropping_dead_levels_keeps_the_result() {
    skip_if_sanitized
    cut_clip 1 in.y4m
    make-model severed severed 3
    nrtool model info severed | grep -Eq '^live blocks +6$'
    nrfilter --route cpu -m severed in.y4m short.y4m
    nrfilter --route cpu -m severed --capture capture in.y4m whole.y4m
    cmp short.y4m whole.y4m
}

run_tests "$@"
