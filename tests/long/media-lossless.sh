#!/bin/bash
# With --intensity 0, every pixel format that a lossless codec holds comes out as it went in.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

# sweep CODEC EXTENSION FORMAT...: passes over the formats that ffmpeg itself cannot store there and read again.
sweep() {
    local format count=0
    for format in "${@:3}"; do
        if ff "${VIDEO[@]}" -frames:v 1 -pix_fmt "+$format" -vf scale -c:v "$1" -strict -1 "trial.$2" 2>/dev/null &&
            [ "$(frame_count "trial.$2" 2>/dev/null)" = 1 ]; then
            expect_lossless "$1" "$2" "$format"
            count=$((count + 1))
        fi
    done
    [ $count -gt 0 ] || fail "no format was tried"
}

sweep_encoder() {
    local formats
    read -ra formats < <(ffmpeg -v error -h "encoder=$1" | sed -n 's/.*Supported pixel formats: //p')
    sweep "$1" "$2" "${formats[@]}"
}

writable_formats() {
    ffmpeg -v error -pix_fmts | awk '/^IO/ && $2 != "=" { print $2 }'
}

test_ffv1() {
    sweep_encoder ffv1 mkv
}

test_png() {
    sweep_encoder png png
    sweep_encoder png mov
}

test_tiff() {
    sweep_encoder tiff tiff
}

test_rawvideo_in_nut() {
    mapfile -t formats < <(writable_formats)
    sweep rawvideo nut "${formats[@]}"
}

test_headerless() {
    for format in $(writable_formats); do
        ff -f lavfi -i testsrc=s=36x20 -frames:v 2 -pix_fmt "$format" -f rawvideo in.raw
        pass -q --raw "36x20:$format" in.raw - >out.raw
        cmp in.raw out.raw || fail "$format changes"
    done
}

run_tests "$@"
