#!/bin/bash
# With --intensity 0, every pixel format that a lossless codec holds comes out as it went in.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

# make_inputs CODEC EXTENSION FORMAT...: in/FORMAT.EXTENSION, at an odd size and with alpha that varies.
make_inputs() {
    local format size outputs=()
    for format in "${@:3}"; do
        size=35x19
        # The bits after a row's end mean nothing, and libav cannot read subsampled TIFF of an odd height.
        [[ $format != mono* && $1 != tiff ]] || size=40x20
        outputs+=(-frames:v 1 -s "$size" -pix_fmt "$format" -threads 1 -c:v "$1" -strict -1 "in/$format.$2")
    done
    mkdir in
    ff -filter_threads 1 -f lavfi -i "testsrc=s=35x19,format=rgba64,geq=r='r(X,Y)':g='g(X,Y)':b='999*X+Y':a='1777*X'" \
        "${outputs[@]}"
}

# One line for each file in a folder, from one run of ffmpeg: its name, and its frame's size and MD5.
folder_sums() {
    local file inputs=() outputs=() count=0
    mkdir "$1.sums"
    for file in "$1"/*; do
        inputs+=(-threads 1 -i "$file")
        outputs+=(-map $((count++)) -threads 1 -f framemd5 "$1.sums/${file#*/}")
    done
    ff -filter_threads 1 "${inputs[@]}" "${outputs[@]}"
    awk '!/^#/ { sub(".*/", "", FILENAME); print FILENAME, $5, $6 }' "$1.sums"/*
}

expect_lossless() {
    local files=(in/*)
    pass -q -j 1 -c "$1" --out-dir out "${files[@]}"
    folder_sums in >in.txt
    folder_sums out >out.txt
    expect_equal "$(wc -l <in.txt)" ${#files[@]}
    diff in.txt out.txt
}

# sweep CODEC EXTENSION
sweep() {
    local formats
    read -ra formats < <(ffmpeg -v error -h "encoder=$1" | sed -n 's/.*Supported pixel formats: //p')
    mapfile -t formats < <(printf '%s\n' "${formats[@]}" | grep -Fxf <(writable_formats && echo pal8))
    # Floats in FFV1 are still experimental.
    [ "$1" != ffv1 ] || mapfile -t formats < <(printf '%s\n' "${formats[@]}" | grep -Ev 'f(16|32)')
    make_inputs "$1" "$2" "${formats[@]}"
    expect_lossless "$1"
}

writable_formats() {
    ffmpeg -v error -pix_fmts | awk '/^IO/ && $2 != "=" { print $2 }'
}

test_ffv1() {
    sweep ffv1 mkv
}

test_png() {
    sweep png png
}

test_tiff() {
    sweep tiff tiff
}

# In NUT, or headerless for the formats that NUT has no name for.
test_rawvideo() {
    local formats file inputs=()
    mapfile -t formats < <(writable_formats)
    make_inputs rawvideo nut "${formats[@]}" pal8
    for file in in/*; do
        inputs+=(-i "$file")
    done
    ffmpeg -nostdin "${inputs[@]}" 2>listing.txt || true
    local unnamed=() outputs=()
    for format in "${formats[@]}"; do
        grep -Eq "Video: rawvideo .*\), ${format}[,(]" listing.txt && continue
        rm "in/$format.nut"
        unnamed+=("$format")
        outputs+=(-frames:v 1 -pix_fmt "$format" -f rawvideo "$format.raw")
    done
    expect_lossless rawvideo

    ff -f lavfi -i testsrc=s=36x20 "${outputs[@]}"
    for format in "${unnamed[@]}"; do
        pass -q --raw "36x20:$format" "$format.raw" - | cmp - "$format.raw"
    done
}

run_tests "$@"
