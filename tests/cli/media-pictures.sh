#!/bin/bash
# Single pictures and numbered sequences.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

test_alpha_is_untouched_by_the_network() {
    skip_if_sanitized
    ff -f lavfi -i "testsrc=s=64x32,format=rgba,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a=4*X" -frames:v 1 in.png
    nrfilter --route cpu in.png out.png
    expect_same frame_sums in.png out.png -vf alphaextract
    [ "$(frame_sums in.png)" != "$(frame_sums out.png)" ] || fail "the colours did not change"
    for out in out.mkv out.tiff; do
        pass in.png $out
        expect_same frame_sums in.png $out -vf alphaextract
    done
    pass in.png out.mp4
    expect_log 'alpha channel is lost'
    pass in.png out.webm
    pass out.webm back.png
    expect_equal "$(probe back.png v:0 stream=pix_fmt)" rgba
}

# chunk FILE NAME BYTES: the chunk, checksum included.
chunk() {
    od -An -v -tx1 -j "$(grep -abo "$2" "$1" | sed -n '1s/:.*//p')" -N $(($3 + 8)) "$1"
}

test_png_keeps_its_colour_chunks() {
    ff "${VIDEO[@]}" -frames:v 1 -vf setparams=color_primaries=bt2020:color_trc=bt470m in.png
    pass in.png out.png
    expect_same chunk in.png out.png cHRM 32
    expect_same chunk in.png out.png gAMA 4
    pass --frames 1 --in-transfer smpte2084 "$(plain_clip)" hdr.png
    media-probe format hdr.png | grep -q 'pq red=0.708'
}

test_jpeg_orientation() {
    ff "${VIDEO[@]}" -frames:v 1 stored.jpg
    for orientation in 3 6 7; do
        {
            printf '\xff\xd8\xff\xe1\x00\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0%b\0\0\0\0\0\0' "\\x0$orientation"
            tail -c +3 stored.jpg
        } >in.jpg
        pass -c ffv1 in.jpg out.mkv
        expect_same frame_sums in.jpg out.mkv
    done
    pass in.jpg out.jpg
    media-probe format out.jpg | grep -q ^64x96
    expect_equal "$(probe out.jpg v:0 stream=width,height)" '64 96'
}

# exif_chunk ORIENTATION: little-endian, after another tag. gzip's trailer has the CRC, backwards.
exif_chunk() {
    printf 'eXIfII*\0\x08\0\0\0\x02\0\0\x01\x03\0\x01\0\0\0\x60\0\0\0\x12\x01\x03\0\x01\0\0\0%b\0\0\0\0\0\0\0' "\\x0$1" >chunk
    printf '\0\0\0\x26'
    cat chunk
    printf %b "$(gzip <chunk | tail -c 8 | od -An -N4 -tx1 | awk '{ for (i = 4; i; i--) printf "\\x%s", $i }')"
}

test_png_orientation() {
    local turns=(- - hflip 'hflip,vflip' vflip transpose=cclock_flip transpose=clock transpose=clock_flip transpose=cclock)
    ff "${VIDEO[@]}" -frames:v 1 stored.png
    for orientation in 2 3 4 5 6 7 8; do
        { head -c 33 stored.png && exif_chunk $orientation && tail -c +34 stored.png; } >in.png
        pass in.png out.ppm
        expect_equal "$(frame_sums out.ppm)" "$(frame_sums stored.png -vf "${turns[orientation]}")"
    done
    pass in.png out.png
    pass out.png again.ppm
    cmp out.ppm again.ppm
    pass --compare in.png both.png
    media-probe format both.png | grep -q ^128x96
}

test_no_frame_of_a_sequence_is_overwritten() {
    ff "${VIDEO[@]}" -frames:v 2 in%d.png
    md5sum in?.png >sums.txt
    expect_failure 1 'in2.png: the output would overwrite a frame' pass --sequence --frames 1 in%d.png ./in2.png
    refuse 1 'in1.png: --hashes would overwrite a frame' --sequence --hashes in1.png in%d.png out.mkv
    md5sum -c sums.txt
}

test_other_pictures() {
    for extension in tga dpx ppm; do
        ff -f lavfi -i testsrc=s=64x32 -frames:v 1 in.$extension
        pass in.$extension out.$extension
        expect_same frame_sums in.$extension out.$extension
    done
}

test_damaged_pictures() {
    ff "${VIDEO[@]}" -frames:v 1 whole.png
    head -c 500 whole.png >short.png
    refuse 1 'short.png: .*cut short' short.png out.png
    cp whole.png f1.png
    cp short.png f2.png
    cp whole.png f3.png
    pass --sequence f%d.png g%d.png
    expect_log 'frame 1 is damaged'
    expect_equal "$(echo g*)" 'g1.png g3.png'
    ff "${VIDEO[@]}" -frames:v 1 whole.jpg
    head -c -500 whole.jpg >short.jpg
    refuse 1 'short.jpg: .*cut short' short.jpg out.png
}

test_sequences_both_ways() {
    mkdir '100% [a]' out
    ff "${VIDEO[@]}" -frames:v 5 -start_number 1001 '100%% [a]/f%04d.png'
    pass --sequence '100% [a]/f%04d.png' out/g%05d.png
    expect_equal "$(echo out/*)" "$(echo out/g0100{1..5}.png)"
    expect_same frame_sums '100% [a]/f1003.png' out/g01003.png
    pass --sequence --start-number 1003 --fps 10 '100% [a]/f%04d.png' out.mp4
    expect_equal "$(frame_times out.mp4)" '0 100 200 '
    pass --sequence --start-number 0 --frames 2 "$(plain_clip)" v%d.jpg
    expect_equal "$(echo v*)" 'v0.jpg v1.jpg'
}

test_sequences_lose_nothing() {
    ff "${VIDEO[@]}" -frames:v 5 f%d.png
    refuse 1 'overwrit' -y --sequence f%d.png ./f%d.png
    refuse 1 'add --sequence' f%d.png out.mkv
    refuse 1 'several frames.*--sequence' "$(plain_clip)" one.png
    refuse 2 'only pictures' --sequence f%d.png out%d.mp4
    rm f4.png
    refuse 1 'f4.png is missing' --sequence f%d.png out.mkv
    pass --sequence --frames 3 f%d.png out.mkv
}

run_tests "$@"
