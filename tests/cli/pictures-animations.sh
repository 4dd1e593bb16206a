#!/bin/bash
# GIF, and animated PNG, WebP and AVIF.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
# shellcheck source=tests/support/pictures.sh
. "$SOURCE/tests/support/pictures.sh"

# Three frames of different lengths. The later ones are transparent where the one before was not.
animation() {
    photo +dither -colors 100 -alpha set -dispose background \
        \( -clone 0 -set delay 7 \) \
        \( -clone 0 -flop -channel A -fx 'i>9' +channel -set delay 20 \) \
        \( -clone 0 -negate -channel A -fx 'j>9' +channel -set delay 150 \) -delete 0 -set dispose background "$@"
}

delays() {
    identify -format '%T ' "$1"
}

# The frames over one colour, since what lies under transparency does not count.
shown() {
    convert "$1" -coalesce "${@:2}" -background magenta -alpha remove -alpha off -depth 8 rgb:- | md5sum
}

test_gif_comes_back_whole() {
    for plays in 0 1 3; do
        animation -loop $plays -set comment kept in.gif
        pass --strict in.gif out.gif
        expect_same shown in.gif out.gif
        expect_equal "$(delays out.gif)" '7 20 150 '
        expect_same tags in.gif out.gif -AnimationIterations -Comment -FrameCount
    done
}

test_gif_with_more_colours_than_one_palette() {
    photo +dither -colors 250 \( +clone -negate -crop 25x38+0+0 \) -set delay 10 in.gif
    pass in.gif out.gif
    expect_same shown in.gif out.gif
}

test_gif_gets_a_fitted_palette() {
    photo in.png
    pass in.png out.gif
    expect_close in.png out.gif 36
    animation in.gif
    filter in.gif filtered.gif
    expect_same shown in.gif filtered.gif -alpha extract
    photo "${ALPHA[@]}" soft.png
    refuse 1 'only on or off' --strict soft.png strict.gif
}

test_the_last_frame_of_a_video_keeps_its_length() {
    ff -f lavfi -i testsrc2=s=48x32:r=4:d=1 -c:v ffv1 in.mkv
    pass in.mkv out.gif
    expect_equal "$(delays out.gif)" '25 25 25 25 '
}

test_animations_pass_between_formats() {
    animation -loop 3 in.gif
    pass --strict in.gif 1.png
    expect_equal "$(tags 1.png -AnimationFrames -AnimationPlays)" '3 3'
    expect_equal "$(frame_times 1.png)" '0 70 270 '
    pass --strict 1.png 2.png
    pass --strict 2.png 3.webp
    pass --strict 3.webp 4.webp
    expect_equal "$(webpmux -info 4.webp | awk '/Loop Count/ { print $NF } /^ +[0-9]:/ { print $7 }' | xargs)" '3 70 200 1500'
    pass 4.webp 5.avif
    pass --strict 5.avif out.gif
    expect_same shown in.gif out.gif
    expect_equal "$(delays out.gif)" '7 20 150 '
}

# FFmpeg's encoder tries each way to dispose and to blend, and takes the smallest.
test_apng_is_put_together() {
    for format in rgba ya8 rgba64be; do
        ff -f lavfi -i 'testsrc=s=48x32:r=24:d=0.25,format=rgba,colorkey=red' -pix_fmt $format -c:v png frames.nut
        ff -i frames.nut -f apng in.png
        pass --strict --pix-fmt $format -c png in.png out.nut
        expect_same frame_sums frames.nut out.nut
    done
    pass --hashes hashes.txt in.png out.png
    grep -q '^2 8334 ' hashes.txt # the times that baselines of earlier releases hold
    expect_same frame_times in.png out.png
    head -c -40 in.png >short.png
    pass short.png out.nut
    expect_log 'frame 5 is damaged'
}

test_animated_webp_to_video() {
    ff "${VIDEO[@]}" -frames:v 6 -c:v libwebp_anim in.webp
    pass --strict in.webp out.mp4
    expect_equal "$(frame_count out.mp4)" 6
    pass --start 4 - out.mkv < <(cat in.webp)
    expect_equal "$(frame_count out.mkv)" 2
}

run_tests "$@"
