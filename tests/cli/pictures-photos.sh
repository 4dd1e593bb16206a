#!/bin/bash
# HEIC, AVIF, WebP and PBM, and what all formats of still pictures share.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
# shellcheck source=tests/support/pictures.sh
. "$SOURCE/tests/support/pictures.sh"

# The planes as libavif's own program decodes them.
avif_planes() {
    avifdec -j 1 "$1" planes.y4m >/dev/null
    tail -n +2 planes.y4m | md5sum
}

test_avif_stays_lossless() {
    photo "${ALPHA[@]}" in.png
    avifenc -j 1 -s 10 --lossless in.png rgb.avif
    pass --strict rgb.avif out.avif
    avifdec -j 1 out.avif out.png
    expect_same samples in.png out.png
    photo opaque.png
    for options in '-y 420 -d 10' '-y 400'; do
        # shellcheck disable=SC2086
        avifenc -j 1 -s 10 --min 0 --max 0 $options opaque.png in.avif
        pass --strict in.avif out.avif
        expect_same avif_planes in.avif out.avif
    done
    avifenc -j 1 -s 10 opaque.png lossy.avif
    pass lossy.avif out.avif
    [ "$(avif_planes lossy.avif)" != "$(avif_planes out.avif)" ] || fail "a lossy picture became lossless"
}

test_avif_grid_crop_and_turns() {
    photo -resize '128x128!' in.png
    avifenc -j 1 -s 10 --lossless --grid 2x2 in.png grid.avif
    pass --strict grid.avif out.png
    expect_same samples in.png out.png
    # With its first two tiles exchanged it is read so, or refused by an older libavif.
    perl -0777 -pe 's/(dimg....)(..)(..)/$1$3$2/s' grid.avif >mixed.avif
    if pass mixed.avif mixed.png; then
        [ "$(samples mixed.png)" != "$(samples in.png)" ] || fail "the order was ignored"
    else
        expect_log 'tiles are out of order'
    fi
    photo in.png
    while read -r turns mirror options; do
        avifenc -j 1 -s 10 --lossless --crop 4,2,40,30 --irot "$turns" --imir "$mirror" in.png in.avif
        # shellcheck disable=SC2086
        convert in.png -crop 40x30+4+2 +repage $options wanted.png
        pass in.avif out.avif
        pass out.avif out.png
        expect_same samples wanted.png out.png
    done <<END
1 0 -rotate -90 -flip
1 1 -rotate -90 -flop
2 1 -rotate 180 -flop
END
}

test_heic() {
    photo "${ALPHA[@]}" in.png
    heif-enc -q 90 in.png -o in.heic
    pass --strict in.heic out.png
    expect_close in.png out.png 35
    pass --strict in.heic out.heic
    heif-convert out.heic again.png
    expect_close in.png again.png 30
}

test_heic_stays_lossless() {
    photo in.png
    heif-enc --lossless in.png -o in.heic
    pass --strict in.heic out.heic
    expect_same samples in.heic out.heic
    pass --strict in.png rgb.heic
    pass rgb.heic out.png
    expect_same samples in.png out.png
}

test_webp() {
    photo "${ALPHA[@]}" in.png
    cwebp -quiet -lossless -exact in.png -o in.webp
    pass --strict in.webp out.webp
    dwebp -quiet out.webp -o out.png
    expect_same samples in.png out.png
    pass -e quality=50 in.webp lossy.webp
    grep -q 'VP8 ' lossy.webp
    pass lossy.webp again.webp
    grep -q 'VP8 ' again.webp
    pass --pix-fmt yuva420p -c ffv1 lossy.webp out.mkv
    expect_same frame_sums lossy.webp out.mkv
}

test_jpeg_xl() {
    photo "${ALPHA[@]}" -depth 16 in.png
    set_tags in.png -EXIF:Artist=Somebody -XMP:Title=Title
    pass --strict in.png first.jxl
    pass --strict first.jxl out.jxl
    djxl out.jxl out.png
    expect_same samples in.png out.png
    expect_equal "$(tags out.jxl -Artist -Title)" 'Somebody Title'
    photo opaque.png
    cjxl -d 1 opaque.png lossy.jxl
    pass --strict lossy.jxl again.jxl
    djxl again.jxl out.png
    expect_close opaque.png out.png 30
}

test_tga_of_grey_and_alpha() {
    printf '\0\0\3\0\0\0\0\0\0\0\0\0\2\0\1\0\20\50\100\200\300\377' >in.tga
    pass --strict in.tga out.png
    expect_equal "$(convert out.png rgba:- | od -An -tu1 | xargs)" '64 64 64 128 192 192 192 255'
}

test_pbm() {
    photo -monochrome in.pbm
    pass --strict in.pbm out.pbm
    expect_same samples in.pbm out.pbm
    filter --strict --intensity 0.1 in.pbm filtered.pbm
    expect_same samples in.pbm filtered.pbm
}

test_one_pixel() {
    convert -size 1x1 'xc:#c08040' -depth 8 PNG24:in.png
    for extension in png tif webp avif heic gif dpx; do
        pass --strict in.png out.$extension
        pass out.$extension back.ppm
        expect_equal "$(first_pixel back.ppm | xargs)" '192 128 64'
    done
    filter in.png filtered.jpg
    expect_equal "$(identify -format %wx%h filtered.jpg)" 1x1
}

test_pipes_sequences_and_wrong_names() {
    photo in.png
    for extension in png tif webp avif heic; do
        pass -f $extension in.png - >f1.$extension
        pass - piped.png < <(cat f1.$extension)
        expect_same samples in.png piped.png
        cp f1.$extension f2.$extension
        pass --sequence f%d.$extension g%d.png
        expect_same samples in.png g2.png
    done
    pass - two.mkv < <(cat in.png in.png)
    expect_equal "$(frame_count two.mkv)" 2
    cp f1.heic misnamed.jpg
    pass misnamed.jpg out.png
    expect_same samples in.png out.png
}

test_the_limit_on_size() {
    ff -f lavfi -i color=s=8200x64 -frames:v 1 -pix_fmt rgb24 wide.png
    avifenc -j 1 -s 10 wide.png wide.avif
    heif-enc -p preset=ultrafast wide.png -o wide.heic
    for extension in png jpg tif webp exr gif avif heic; do
        [ -e wide.$extension ] || ff -i wide.png wide.$extension
        refuse 1 '8200x64, and the limit is 8192x8192' wide.$extension out.png
    done
}

test_files_that_are_cut_short() {
    photo in.png
    for extension in webp avif heic; do
        pass in.png whole.$extension
        head -c -300 whole.$extension >short.$extension
        refuse 1 "short.$extension: (the WebP|AVIF|HEIC)" short.$extension out.png
    done
}

run_tests "$@"
