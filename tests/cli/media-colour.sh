#!/bin/bash
# Colour tags are honoured and kept, samples are not touched, and HDR stays HDR.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

RED=(-f lavfi -i 'color=0xC83228:s=96x64:r=24:d=0.1,format=rgb24')
TAGS=stream=color_range,color_space,color_transfer,color_primaries,chroma_location

# untagged SIZE PIXEL_FORMAT FILE
untagged() {
    head -c 3000000 /dev/zero >zeros.raw
    ff -f rawvideo -s "$1" -pix_fmt "$2" -i zeros.raw -frames:v 1 -c:v rawvideo "$3"
}

test_tags_are_honoured_and_kept() {
    skip_if_sanitized
    local case
    for case in bt709:tv:left:'limited kr=0.2126 sdr red=0.640 site=0,1' \
        smpte170m:pc:center:'full kr=0.2990 sdr red=0.640 site=1,1' \
        bt2020nc:tv:topleft:'limited kr=0.2627 sdr red=0.640 site=0,0'; do
        IFS=: read -r matrix range site wanted <<<"$case"
        ff "${RED[@]}" -vf "scale=out_color_matrix=${matrix%nc}:out_range=$range,format=yuv420p,setparams=color_primaries=bt709:color_trc=bt709" \
            -colorspace "$matrix" -color_range "$range" -chroma_sample_location "$site" -qp 0 in.mp4
        expect_equal "$(media-probe format in.mp4)" "96x64 yuv 8 $wanted"
        for out in out.mp4 out.mkv; do
            pass in.mp4 $out
            expect_same probe in.mp4 $out v:0 $TAGS
        done
        for out in out.png out.jpg; do
            pass --frames 1 in.mp4 $out
            expect_near "$(first_pixel $out)" '200 50 40' 3
        done
    done
}

test_untagged_video_is_guessed() {
    untagged 1280x720 yuv420p hd.nut
    untagged 720x576 yuv420p sd.nut
    untagged 64x64 gray grey.nut
    expect_equal "$(media-probe format hd.nut)" '1280x720 yuv 8 limited kr=0.2126 sdr red=0.640 site=0,1'
    expect_equal "$(media-probe format sd.nut)" '720x576 yuv 8 limited kr=0.2990 sdr red=0.640 site=0,1'
    media-probe format grey.nut | grep -q 'grey 8 full'
    pass -c ffv1 hd.nut out.mkv
    expect_equal "$(probe out.mkv v:0 stream=color_space)" unknown
    # Twice as wide, a player would guess otherwise.
    pass -c ffv1 --compare sd.nut out.mkv
    expect_equal "$(probe out.mkv v:0 stream=color_space)" smpte170m
}

test_tags_can_be_corrected() {
    pass --in-matrix bt2020nc --in-range pc --in-transfer arib-std-b67 --in-primaries bt2020 -c ffv1 "$(plain_clip)" out.mkv
    expect_equal "$(probe out.mkv v:0 $TAGS)" 'pc bt2020nc arib-std-b67 bt2020 left'
    expect_equal "$(media-probe format out.mkv)" '96x64 yuv 8 full kr=0.2627 hlg red=0.708 site=0,1'
    expect_same frame_sums "$(plain_clip)" out.mkv
    refuse 2 "--in-matrix: unknown name 'bt7090'" --in-matrix bt7090 "$(plain_clip)" none.mkv
}

test_full_range_keeps_its_span() {
    ff -f lavfi -i 'nullsrc=s=256x16:d=0.1,format=yuvj420p,geq=X:128:128' -color_range pc -qp 0 in.mp4
    pass --crf 0 in.mp4 out.mp4
    expect_same frame_sums in.mp4 out.mp4
    expect_equal "$(probe out.mp4 v:0 stream=color_range)" pc
}

test_rgb_is_not_subsampled() {
    ff "${RED[@]}" -c:v libvpx-vp9 -lossless 1 -pix_fmt gbrp in.webm
    pass in.webm out.webm
    expect_equal "$(probe out.webm v:0 stream=pix_fmt)" gbrp
    pass in.webm out.mp4
    expect_equal "$(probe out.mp4 v:0 stream=pix_fmt)" yuv444p
    expect_near "$(first_pixel out.mp4)" '200 50 40' 2
    pass --pix-fmt yuv420p in.webm out.mp4
    expect_near "$(first_pixel out.mp4)" '200 50 40' 2
    pass in.webm out.y4m
    expect_log 'y4m cannot hold RGB.*-f matroska'
}

hdr_data() {
    ffprobe -v error -show_frames -read_intervals %+#1 "$1" |
        awk -F'[=/]' '/^(red|green|blue|white|max|min)_/ { printf "%s=%.4f\n", $1, $2 / ($3 ? $3 : 1) }' | sort -u
}

test_hdr10_keeps_its_data() {
    ff "${VIDEO[@]}" -frames:v 3 -vf format=yuv420p10le,setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc \
        -c:v libx265 -x265-params \
        'log-level=error:master-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(40000000,50):max-cll=4000,300' in.mkv
    expect_equal "$(media-probe format in.mkv)" '96x64 yuv 10 limited kr=0.2627 pq red=0.708 site=0,1'
    pass in.mkv out.mp4
    pass -c ffv1 out.mp4 lossless.mkv
    pass lossless.mkv out.mkv
    for out in out.mp4 out.mkv; do
        expect_same probe in.mkv $out v:0 $TAGS,pix_fmt
        expect_same hdr_data in.mkv $out
    done
    pass in.mkv out.y4m
    expect_log 'y4m does not keep the colour tags'
}

# A grey EXR picture of 4.0, which ffmpeg's scaler would clip.
bright_exr() {
    for _ in $(seq $((64 * 64 * 3))); do printf '\0\0\200\100'; done >bright.raw
    ff -f rawvideo -s 64x64 -pix_fmt gbrpf32le -i bright.raw -format "$1" in.exr
}

test_exr_keeps_its_highlights() {
    for format in half float; do
        bright_exr $format
        media-probe format in.exr | grep -q 'rgb 32 full .* linear'
        pass in.exr out.exr
        media-probe planes out.exr | cmp - bright.raw
    done
}

test_linear_light_becomes_pq_and_back() {
    bright_exr float
    pass --pix-fmt yuv420p10le -c ffv1 in.exr out.mkv
    expect_equal "$(probe out.mkv v:0 stream=color_transfer)" smpte2084
    media-probe planes out.mkv >planes.raw
    # 812 nits is 0.7291 in PQ.
    expect_near "$(od -An -N2 -tu2 planes.raw)" 703 2
    pass out.mkv back.exr
    media-probe planes back.exr >planes.raw
    expect_near "$(od -An -N4 -tf4 planes.raw)" 4 0.1
    pass in.exr out.png
    expect_log 'clipped'
}

test_sdr_becomes_linear_and_back() {
    ff "${RED[@]}" -frames:v 1 in.png
    pass in.png out.exr
    media-probe planes out.exr >planes.raw
    expect_near "$(od -An -N4 -tf4 planes.raw)" 0.5776 0.003
    pass out.exr back.png
    expect_near "$(first_pixel back.png)" '200 50 40' 1
}

test_the_picture_holds_the_samples() {
    ff "${VIDEO[@]}" -frames:v 1 -pix_fmt yuv420p10le -f rawvideo planar.raw
    ff -f rawvideo -s 96x64 -pix_fmt yuv420p10le -i planar.raw -pix_fmt p010le -f rawvideo in.raw
    pass --raw 96x64:p010le --pix-fmt yuv420p10le in.raw - >out.raw
    cmp planar.raw out.raw
    ff "${RED[@]}" -pix_fmt bgr565le -c:v rawvideo in.nut
    media-probe planes in.nut >planes.raw
    expect_near "$(od -An -v -w6144 -tu1 planes.raw | awk '{ print $1 }')" '200 50 40' 8
}

# make_flat FILE TRANSFER MATRIX PIXEL_FORMAT: the colour 150, 80, 180, coded by zimg.
make_flat() {
    local colour=r=150/255:g=80/255:b=180/255 given=$2
    # zimg would take the RGB for a display's, so it gets BT.2020's light for these codes.
    [ "$3" != 2020_cl ] || colour=r=0.35242:g=0.11357:b=0.50062 given=linear
    ff -f lavfi -i "color=s=32x16,format=gbrpf32,geq=$colour" -frames:v 1 \
        -vf "zscale=agamma=0:tin=$given:t=$2:pin=2020:p=2020:min=gbr:m=$3,format=$4" -c:v ffv1 "$1"
}

# The red, green and blue of a flat picture in 16-bit planes, out of 255.
planes_colour() {
    od -An -v -tu2 -w$((32 * 16 * 2)) | awk '{ printf "%.1f ", $100 / 257 }'
}

test_matrices_that_are_not_kr_and_kb() {
    skip_if_sanitized
    need_filter zscale
    for case in ycgco:2020_10 2020_cl:2020_10 ictcp:smpte2084; do
        local matrix=${case%:*} transfer=${case#*:}
        make_flat in.mkv "$transfer" "$matrix" yuv420p16le
        expect_near "$(media-probe planes in.mkv | planes_colour)" '150 80 180' 0.5
        pass --strict --pix-fmt rgb24 in.mkv out.png
        expect_near "$(first_pixel out.png)" '150 80 180' 1

        # The network changes it as it changes the same colour in RGB.
        make_flat rgb.mkv "$transfer" gbr gbrp12le
        for name in in rgb; do
            nrfilter --route cpu --strict -y -c ffv1 $name.mkv filtered-$name.mkv
        done
        expect_same probe in.mkv filtered-in.mkv v:0 stream=pix_fmt,color_space
        expect_near "$(media-probe planes filtered-in.mkv | planes_colour)" "$(first_pixel filtered-rgb.mkv)" 1.5
        [ "$(first_pixel filtered-rgb.mkv)" != "$(first_pixel rgb.mkv)" ] || fail "the network changed nothing"

        # Codes outside the gamut come back too.
        ff "${VIDEO[@]}" -frames:v 1 -vf "setparams=colorspace=$(probe in.mkv v:0 stream=color_space)" -c:v ffv1 bars.mkv
        pass --strict -c ffv1 bars.mkv out.mkv
        expect_same frame_sums bars.mkv out.mkv
    done
}

run_tests "$@"
