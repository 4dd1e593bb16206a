#!/bin/bash
# Default encoders, encoder options, and --compare.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

psnr() {
    ffmpeg -nostdin -i "$1" -i "$2" -lavfi '[0]settb=1,setpts=N[a];[1]settb=1,setpts=N[b];[a][b]psnr' -f null - 2>&1 |
        grep -o 'average:[0-9.inf]*' | cut -d: -f2
}

test_defaults_look_like_the_source_and_keep_its_depth() {
    skip_if_sanitized
    ff "${VIDEO[@]}" -frames:v 6 -c:v ffv1 8.mkv -frames:v 6 -c:v ffv1 -pix_fmt yuv422p10le 10.mkv \
        -frames:v 6 -c:v ffv1 -pix_fmt yuv444p16le 16.mkv
    for case in 8:mp4:h264 8:webm:vp9 8:ts:h264 10:mp4:hevc 10:webm:vp9 10:y4m:rawvideo 16:mkv:ffv1; do
        IFS=: read -r depth extension codec <<<"$case"
        pass "$depth.mkv" "out.$extension"
        expect_equal "$(probe "out.$extension" v:0 stream=codec_name,pix_fmt | cut -d' ' -f1,2)" \
            "$codec $(probe "$depth.mkv" v:0 stream=pix_fmt)"
        local quality
        quality=$(psnr "$depth.mkv" "out.$extension")
        [ "$quality" = inf ] || [ "${quality%.*}" -ge 36 ] || fail "$case: $quality dB"
    done
}

# libav would give it 200 kb/s.
test_an_encoder_without_a_quality_scale_gets_enough_bits() {
    ff -f lavfi -i testsrc2=s=352x288:r=25:d=1 -c:v ffv1 in.mkv
    pass -c h261 in.mkv out.avi
    pass -c h261 -e b=$((352 * 288 * 25 / 2)) in.mkv half-a-bit.avi
    cmp out.avi half-a-bit.avi
}

test_encoders_by_name() {
    for case in prores_ks:mov:prores mpeg4:mp4:mpeg4 hevc:mkv:hevc mjpeg:avi:mjpeg gif:gif:gif; do
        IFS=: read -r encoder extension codec <<<"$case"
        pass -q --frames 3 -c "$encoder" "$(plain_clip)" "out.$extension"
        expect_equal "$(cat log.txt)" ''
        expect_equal "$(probe "out.$extension" v:0 stream=codec_name,nb_read_frames -count_frames)" "$codec 3"
    done
}

test_options_reach_the_encoder() {
    pass --crf 40 -e preset=ultrafast -e x264-params=keyint=7 "$(plain_clip)" out.mp4
    grep -aq 'cabac=0 .* keyint=7 .* crf=40.0' out.mp4
    pass -e b=50k "$(plain_clip)" out.mp4
    grep -aq 'rc=abr .*bitrate=50' out.mp4
}

test_misspelt_options_are_errors() {
    refuse 2 "no option 'prset'" -e prset=fast "$(plain_clip)" out.mp4
    refuse 2 "'many' for its option g" -e g=many "$(plain_clip)" out.mp4
    refuse 2 'keyit' -e x264-params=keyit=7 "$(plain_clip)" out.mp4
    refuse 2 'keyit' -c libx265 -e x265-params=keyit=7 "$(plain_clip)" out.mp4
    refuse 2 'KEY=VALUE' -e preset "$(plain_clip)" out.mp4
    refuse 2 "'libx246'" -c libx246 "$(plain_clip)" out.mp4
    refuse 2 'has no --crf' -c ffv1 --crf 3 "$(plain_clip)" out.mkv
    refuse 2 'cannot hold the pixel format rgb24' --pix-fmt rgb24 "$(plain_clip)" out.mp4
    refuse 2 'does not tell the format' "$(plain_clip)" out.mp5
    refuse 1 'out.webm: webm cannot hold' -c libx264 "$(plain_clip)" out.webm
}

test_exact_files_do_not_depend_on_threads() {
    for threads in 1 3; do
        pass --exact -j $threads "$(plain_clip)" $threads.mkv
    done
    cmp 1.mkv 3.mkv
}

test_hashes_are_of_the_encoders_frames() {
    pass --frames 1 --pix-fmt yuv444p10le --hashes hashes.txt -f rawvideo "$(plain_clip)" out.raw
    expect_equal "$(grep -v '^#' hashes.txt)" "0 0 $(sha256sum <out.raw | cut -d' ' -f1)"
}

test_compare() {
    skip_if_sanitized
    nrfilter --route cpu --frames 1 -c ffv1 "$(plain_clip)" result.mkv
    nrfilter --route cpu --frames 1 -c ffv1 --compare --labels off "$(plain_clip)" both.mkv
    expect_equal "$(frame_sums both.mkv -vf crop=96:64:0:0)" "$(frame_sums "$(plain_clip)" -frames:v 1)"
    expect_equal "$(frame_sums both.mkv -vf crop=96:64:96:0)" "$(frame_sums result.mkv)"
}

# No sanitizer sees x265's write past its buffer, so the test reads the settings that x265 leaves in the stream.
test_x265_has_no_cutree_on_narrow_frames() {
    ff "${VIDEO[@]}" -frames:v 2 -s 48x64 narrow.y4m -frames:v 2 -s 50x64 wider.y4m
    pass -c libx265 narrow.y4m narrow.mkv
    pass -c libx265 wider.y4m wider.mkv
    expect_equal "$(grep -aohE '[a-z-]*cutree' narrow.mkv wider.mkv | xargs)" 'no-cutree cutree'
}

run_tests "$@"
