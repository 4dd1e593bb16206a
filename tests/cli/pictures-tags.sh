#!/bin/bash
# What a picture's file holds besides its samples: metadata, profiles and orientation.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
# shellcheck source=tests/support/pictures.sh
. "$SOURCE/tests/support/pictures.sh"

metadata() {
    exiftool -a -G1 -s -n -EXIF:all -XMP:all -IPTC:all -ICC_Profile:all -JFIF:all -Comment "$1" | grep -v Strip | sort
}

describe() {
    profile RGB wide.icc
    set_tags "$1" -DateTimeOriginal='2020:01:02 03:04:05' -FNumber=2.8 -GPSLatitude=10.123456789 -GPSLatitudeRef=N \
        -InteropIndex=R98 -Artist=Somebody -EXIF:{X,Y}Resolution=300 -EXIF:ResolutionUnit=2 -XMP:Title=Title -IPTC:City=Town \
        '-ICC_Profile<=wide.icc' "${@:2}"
}

test_transparency_that_libpng_ignores_is_a_loss() {
    ff -f lavfi -i testsrc2=s=16x16:d=0.04 -frames:v 1 -vf 'format=rgba,colorkey=red,split[a][b];[a]palettegen[p];[b][p]paletteuse' in.png
    pass --strict in.png out.png
    perl -0777 -pe 's/(....PLTE.*?)(....tRNS.*?)(....IDAT)/$2$1$3/s' in.png >swapped.png
    expect_failure 1 'its transparency is lost' pass --strict swapped.png out.png
}

test_no_tag_is_lost() {
    photo in.png
    avifenc -j 1 -s 10 in.png in.avif
    for extension in jpg tif webp heic avif png; do
        [ -e in.$extension ] || photo -density 300 in.$extension
        describe in.$extension
        pass --strict in.$extension out.$extension
        [ "$(tags out.$extension -Artist -Title)" = 'Somebody Title' ] || fail "$extension has no tags"
        expect_equal "$(comm -23 <(metadata in.$extension) <(metadata out.$extension))" ''
    done
}

test_tags_cross_formats() {
    photo 0.jpg
    describe 0.jpg -ExifByteOrder=MM
    local last=0.jpg
    for next in 1.tif 2.jpg 3.png; do
        pass --strict $last $next
        expect_equal "$(tags $next -FNumber -GPS:GPSLatitude -InteropIndex -Title -City -ProfileDescription -EXIF:XResolution)" \
            '2.8 10.123456789 R98 Title Town WideTest 300'
        last=$next
    done
    for next in 4.webp 5.avif 6.heic; do
        pass $last $next
        expect_equal "$(tags $next -FNumber -Title -ProfileDescription)" '2.8 Title WideTest'
        last=$next
    done
    pass 0.jpg out.bmp
    expect_log 'Exif data is dropped'
    refuse 1 'IPTC data is dropped' --strict 0.jpg strict.webp
}

test_orientation() {
    photo stored.png
    photo stored.tif
    for orientation in 2 5 6 8; do
        set_tags stored.tif -Orientation=$orientation
        pass stored.tif upright.png
        expect_same samples stored.tif upright.png
    done
    photo -define webp:lossless=true in.webp
    set_tags in.webp -Orientation=8
    for extension in webp tif; do
        pass --strict in.webp out.$extension
        pass out.$extension out.png
        expect_same samples upright.png out.png
    done
}

test_a_turned_jpeg_says_so_everywhere() {
    photo in.jpg
    photo -resize 50% small.jpg
    set_tags in.jpg -EXIF:Orientation=6 -XMP:Orientation=6 -ExifImageWidth=50 '-ThumbnailImage<=small.jpg'
    pass in.jpg out.jpg
    expect_equal "$(tags out.jpg -ImageWidth -EXIF:Orientation -XMP:Orientation -ExifImageWidth)" '38 1 1 38'
    expect_equal "$(exiftool -b -ThumbnailImage out.jpg | identify -format %wx%h -)" 19x25
}

test_a_profile_goes_only_with_its_samples() {
    profile CMYK press.icc
    convert -size 16x16 'xc:cmyk(255,0,0,0)' in.jpg
    set_tags in.jpg '-ICC_Profile<=press.icc'
    pass in.jpg out.png
    expect_equal "$(tags out.png -ProfileDescription)" ''
    expect_near "$(first_pixel out.png)" '255 255 255' 2
    profile GRAY grey.icc
    photo -colorspace gray grey.jfif.jpg
    set_tags grey.jfif.jpg '-ICC_Profile<=grey.icc'
    mv grey.jfif.jpg grey.jfif
    filter --strict grey.jfif out.jfif
    expect_equal "$(tags out.jfif -ColorComponents -ColorSpaceData)" '1 GRAY'
    pass --pix-fmt rgb24 grey.jfif rgb.png
    expect_log 'profile is dropped'
}

test_what_follows_a_jpeg() {
    photo main.jpg
    cat main.jpg main.jpg >gain.jpg
    pass gain.jpg out.jpg
    expect_log 'gain map'
    cat main.jpg "$(plain_clip)" >motion.jpg
    refuse 1 "motion photo's clip" --strict motion.jpg strict.jpg
}

test_dpx_stays_log() {
    photo -colorspace log -depth 10 -define dpx:television.time.code=10:00:02:15 in.dpx
    pass --strict in.dpx out.dpx
    expect_same frame_sums in.dpx out.dpx
    expect_same tags in.dpx out.dpx -TransferCharacteristic -TimeCode -BitDepth
    refuse 1 'in log' --strict in.dpx out.png
}

run_tests "$@"
