#!/bin/bash
# TIFF in each of its layouts.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
# shellcheck source=tests/support/pictures.sh
. "$SOURCE/tests/support/pictures.sh"

style() {
    tags "$1" -BitsPerSample -Compression -TileWidth -PlanarConfiguration -ExtraSamples -ExifByteOrder
}

# returns_whole CONVERT'S OPTIONS...
returns_whole() {
    echo "$*"
    photo "$@" in.tif
    pass --strict in.tif out.tif
    expect_same samples in.tif out.tif
    expect_same style in.tif out.tif
}

test_layouts() {
    returns_whole -compress lzw -define tiff:tile-geometry=16x32
    returns_whole -compress zip -interlace plane -depth 16 -define tiff:endian=msb
    returns_whole "${ALPHA[@]}" -compress rle -interlace plane -define tiff:tile-geometry=32x16
    returns_whole -colorspace gray -compress zstd -define tiff:rows-per-strip=5
    returns_whole -colors 200 -type palette -compress none
    returns_whole -monochrome -depth 1 -compress group4
}

test_depths_that_widen() {
    for options in '-colorspace gray -depth 4' '-depth 12' '-colors 9 -type palette -depth 4' '-colorspace gray -define quantum:polarity=min-is-white'; do
        # shellcheck disable=SC2086
        photo $options in.tif
        pass --strict in.tif out.png
        expect_close in.tif out.png 80
    done
}

test_bigtiff() {
    photo -set comment kept TIFF64:in.tif
    pass --strict in.tif out.tif
    expect_same samples in.tif out.tif
    expect_equal "$(tags out.tif -FileType -ImageDescription)" 'BTF kept'
}

test_floats_and_halves() {
    for depth in 16 32; do
        photo -define quantum:format=floating-point -depth $depth -compress zip in.tif
        pass --strict in.tif out.tif
        expect_same samples in.tif out.tif
        expect_equal "$(tags out.tif -BitsPerSample -SampleFormat)" "$depth $depth $depth 3 3 3"
    done
}

test_jpeg_and_luma_chroma() {
    photo -compress none plain.tif
    tiffcp -c jpeg:95 -t -w 16 -l 16 plain.tif jpeg.tif
    pass --strict jpeg.tif out.png
    tiffcp -c none jpeg.tif decoded.tif
    expect_same samples decoded.tif out.png
    pass --strict jpeg.tif out.tif
    expect_equal "$(tags out.tif -Compression)" 7
    ff -i plain.tif -pix_fmt yuv420p video.tif
    pass --strict video.tif out.tif
    expect_same frame_sums video.tif out.tif
}

test_premultiplied_alpha() {
    photo "${ALPHA[@]}" straight.png
    convert straight.png -define tiff:alpha=associated in.tif
    pass in.tif out.tif
    expect_same frame_sums in.tif out.tif
    expect_equal "$(tags out.tif -ExtraSamples)" 1
    pass in.tif out.png
    expect_close straight.png out.png 45
    filter in.tif filtered.tif
    expect_equal "$(first_pixel filtered.tif | xargs)" '0 0 0'
}

test_cmyk() {
    photo rgb.png
    photo -colorspace cmyk in.tif
    pass in.tif out.png
    expect_log 'CMYK becomes RGB'
    expect_close rgb.png out.png 40
}

test_what_is_not_kept() {
    photo \( +clone -flop \) pages.tif
    pass --stats stats.json pages.tif out.tif
    jq -e '.losses[0].message | test("further pages")' stats.json
    refuse 1 'further pages' --strict pages.tif strict.tif
    photo -colorspace lab lab.tif
    refuse 1 'Lab colours' lab.tif out.png
}

test_damage() {
    photo -compress zip in.tif
    dd if=/dev/zero of=in.tif bs=1 seek=8 count=200 conv=notrunc status=none
    refuse 1 'in.tif: TIFF' in.tif out.png
}

run_tests "$@"
