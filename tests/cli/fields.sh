#!/bin/bash
# The fields of interlaced video go through the network apart, but stored work goes on as it began.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

interlaced() { make_clip in.mkv "$1" -vf setfield=tff -flags +ildct -g 5; }
options_of() { sed -n 's/^# options //p' "$1"; }

test_the_network_gets_one_field_above_the_other() {
    interlaced 2
    filter -f rawvideo in.mkv out.raw
    filter --vf il=l=d:c=d,setfield=prog --post-vf il=l=i:c=i -f rawvideo in.mkv wanted.raw
    cmp wanted.raw out.raw
}

# make_corner FILE SIZE WIDTH HEIGHT: a mask that is white at the top left.
make_corner() { ff -f lavfi -i "color=s=$2:d=0.04,format=gray,geq=lum='255*lt(X,$3)*lt(Y,$4)'" -c:v png "$1"; }

# changed_area INPUT WIDTH HEIGHT OPTION...: the left, right, top and bottom of the luma that the filter changes.
changed_area() {
    plain -y -f rawvideo "$1" in.raw
    filter -y "${@:4}" -f rawvideo "$1" out.raw
    { cmp -l -n $(($2 * $3)) in.raw out.raw || true; } | awk -v width="$2" '
        { x = ($1 - 1) % width; bottom = int(($1 - 1) / width) }
        NR == 1 { top = bottom; left = x }
        { left = x < left ? x : left; right = x > right ? x : right }
        END { print left, right, top, bottom }'
}

test_a_mask_goes_with_the_lines() {
    interlaced 1
    make_corner half.png 48x32 20 8
    expect_equal "$(changed_area in.mkv 96 64 --mask half.png)" '0 40 0 16'
    ff -i in.mkv -c copy -an turned.mp4
    with_matrix turned.mp4 0 1 -1 0
    make_corner turned.png 64x96 20 8
    expect_equal "$(changed_area turned.mp4 64 96 --control-mask turned.png)" '0 19 0 7'
}

test_a_mask_is_refused_where_chroma_would_slip() {
    ff -f lavfi -i testsrc=s=32x22:d=0.04 -vf setfield=tff -pix_fmt yuv420p in.y4m
    make_corner corner.png 32x22 8 8
    refuse 1 'inside a line of chroma' --mask corner.png in.y4m out.y4m
    plain --mask corner.png --vf crop=32:20 in.y4m out.y4m
}

test_a_mask_lies_on_what_a_player_shows() {
    interlaced 1
    mkvmerge -q -o cropped.mkv --cropping 0:8,16,24,8 in.mkv
    make_corner shown.png 64x40 20 8
    make_corner whole.png 96x64 28 24
    make_corner framed.mkv 72x48 24 12
    mkvmerge -q -o shown.mkv --cropping 0:4,4,4,4 framed.mkv
    for options in '--mask shown.png' '--mask whole.png' '--mask shown.mkv --fields together'; do
        # shellcheck disable=SC2086 # several words
        expect_equal "$(changed_area cropped.mkv 64 40 $options)" '0 19 0 7'
    done
}

# column FILE PLANE: the plane's samples at the left edge, from the top.
column() { ff -i "$1" -vf "extractplanes=$2,crop=1:ih:0:0" -f rawvideo - | od -An -v -tu1 | xargs; }

# make_chroma FILE PIXEL_FORMAT HEIGHT EXPRESSION
make_chroma() {
    ff -f lavfi -i "color=s=32x$3:d=0.04,format=$2,geq=lum=128:cb='$4':cr=128:i=n,setfield=tff" -field_order tt "$1"
}

test_another_pixel_format_keeps_the_chroma_of_the_fields_apart() {
    local from to height
    while read -r from to height; do
        make_chroma in.y4m "$from" "$height" '40+160*mod(Y,2)'
        plain -y --pix-fmt "$to" in.y4m out.y4m
        expect_near "$(column out.y4m u | cut -d' ' -f1-6)" '40 200 40 200 40 200' 1
    done <<'END'
yuv420p yuv422p 16
yuv422p yuv420p 16
yuv411p yuv420p 18
yuv420p yuv444p 19
END
    # A slope shows where each field's chroma is taken to lie: as in a frame, between its lines 0 and 1, 2 and 3, and so on.
    make_chroma in.y4m yuv422p 32 '8*Y'
    plain -y --pix-fmt yuv420p in.y4m out.y4m
    expect_near "$(column out.y4m u | cut -d' ' -f7-10)" '100 116 132 148' 1
}

# make_changing SIZE PIXEL_FORMAT: in.h264, with a frame of 32x32 and two of this kind, whose fields are dark and bright.
make_changing() {
    local stripes="geq=lum='40+160*mod(Y,2)':cb='40+160*mod(Y,2)':cr=128:i=n,setfield=tff"
    ff -f lavfi -i "color=s=32x32:d=0.04,format=yuv420p,$stripes" -flags +ildct -qp 0 first.h264
    ff -f lavfi -i "color=s=$1:d=0.08,format=$2,$stripes" -flags +ildct -qp 0 later.h264
    cat first.h264 later.h264 >in.h264
}

test_a_change_in_mid_stream_keeps_the_fields_apart() {
    local size format plane
    while read -r size format; do
        make_changing "$size" "$format"
        plain -y --start 2 in.h264 out.y4m
        for plane in y u; do
            expect_near "$(column out.y4m $plane | cut -d' ' -f1-12)" "$(printf '40 200 %.0s' {1..6} | xargs)" 1
        done
    done <<'END'
48x56 yuv420p
48x20 yuv420p
32x32 yuv422p
48x46 yuv444p
END
}

# The hash is from a plan of the release that scaled such frames whole.
test_a_scaled_frame_keeps_its_mark() {
    make_changing 48x56 yuv420p
    nrtool split --start 2 --chunks 1 in.h264 plan.json
    grep ee1835d4f9d4fa4099ae026e2a769818d8cb515a00de098b71b89bca91c97804 plan.json
}

test_every_sample_finds_its_way_back() {
    ff -f lavfi -i testsrc=s=33x23:d=0.04 -pix_fmt yuv420p -f rawvideo in.raw
    plain --fields apart --raw 33x23:yuv420p in.raw - | cmp - in.raw
}

# With the fields together, a job stores what releases without --fields did.
test_a_checkpoint_and_a_receipt() {
    interlaced 25
    start_resumable 3 --checkpoint 0 --intensity 0 --fields together -c ffv1 in.mkv out.mkv
    stop_resumable TERM
    expect_failure 1 '--fields=apart now, but not before' plain --resume --fields apart -c ffv1 in.mkv out.mkv
    plain --resume --hashes resumed.txt -c ffv1 in.mkv out.mkv
    expect_equal "$(options_of resumed.txt)" --intensity=0
    plain --resume -c ffv1 in.mkv out.mkv 2>&1 | grep skipped
    plain --resume -y --hashes again.txt -c ffv1 in.mkv out.mkv
    expect_equal "$(options_of again.txt)" '--fields=apart --intensity=0'
}

test_a_plan() {
    interlaced 3
    nrtool split --chunks 1 in.mkv plan.json
    plain --plan plan.json --chunk 0 --hashes new.txt in.mkv new.mkv
    jq 'del(.options["fields-apart"])' plan.json >old.json
    nrtool split -y --chunks 1 in.mkv old.json
    plain --plan old.json --chunk 0 --hashes old.txt in.mkv old.mkv
    expect_equal "$(options_of new.txt), $(options_of old.txt)" '--fields=apart --intensity=0, --intensity=0'
}

test_a_baseline() {
    interlaced 2
    echo '{"videos": ["in.mkv"], "optionSets": [{"name": "a", "options": ["--fields", "together", "--intensity", "0"]}]}' >suite.json
    nrtool regress record --route cpu suite.json
    sed -i s/together/auto/ suite.json
    nrtool regress check --route cpu suite.json
    nrtool regress record --route cpu suite.json
    grep -r -e --fields=apart suite.baselines
    nrtool regress check --route cpu suite.json
}

run_tests "$@"
