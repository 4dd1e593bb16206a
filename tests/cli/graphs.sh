#!/bin/bash
# What --vf and --post-vf do to frames, times and tags. ffmpeg's own filters are the judge.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

PLACES=(--vf --post-vf)

test_size_rate_and_sound() {
    local graph=crop=80:48,scale=40:-2,fps=10 place
    ff -i "$(plain_clip)" -vf $graph -c:v ffv1 -an wanted.mkv
    for place in "${PLACES[@]}"; do
        pass "$place" $graph -c ffv1 "$(plain_clip)" out.mkv
        expect_no_warning
        expect_same frame_sums wanted.mkv out.mkv
        expect_equal "$(frame_times out.mkv)" '0 100 200 300 400 500 600 700 800 900 '
        expect_same packet_sum "$(plain_clip)" out.mkv a
    done
}

test_a_broadcast_clock_reads_0_in_the_graph() {
    ff "${VIDEO[@]}" -f lavfi -i "sine=r=48000:d=1,volume=8*gte(t\,0.5):eval=frame" -output_ts_offset 500.013 \
        -c:v mpeg2video -c:a mp2 in.ts
    pass in.ts plain.mkv
    pass --vf trim=end=0.8,fps=50 in.ts out.mkv
    expect_no_warning
    expect_near "$(frame_count out.mkv)" 40 1
    expect_near "$(beep_time out.mkv)" "$(beep_time plain.mkv)" 0.001
    expect_near "$(frame_times out.mkv | cut -d' ' -f1)" "$(frame_times plain.mkv | cut -d' ' -f1)" 10
}

test_a_change_of_speed_is_a_loss() {
    pass --vf setpts=2*PTS "$(plain_clip)" out.mkv
    expect_log 'warning.*--vf moves frames in time'
    refuse 1 '--post-vf moves frames in time' --strict --post-vf trim=start=0.5,setpts=PTS-STARTPTS "$(plain_clip)" none.mkv
}

test_deinterlacing_and_inverse_telecine() {
    ff "${VIDEO[@]}" -vf telecine,setfield=tff -flags +ildct -qp 0 in.mkv
    pass --post-vf bwdif in.mkv out.mkv
    expect_equal "$(probe out.mkv v:0 stream=field_order,avg_frame_rate,nb_read_frames -count_frames)" 'progressive 60/1 60'
    pass --exact --vf fieldmatch,decimate in.mkv out.mkv
    expect_equal "$(probe out.mkv v:0 stream=field_order,avg_frame_rate,nb_read_frames -count_frames)" 'progressive 24/1 24'
}

# column FILE PLANE: four of its samples, one below the other.
column() { ff -i "$1" -vf "extractplanes=$2,crop=1:4:0:4" -f rawvideo - | od -An -tu1; }

test_scalers_keep_fields_apart() {
    local lines='40+160*mod(Y,2)' graph exact
    ff -f lavfi -i "color=s=32x32:d=0.04,geq=lum='$lines':cb='$lines':cr=128:i=n,setfield=tff" -field_order tt in.y4m
    for exact in '' --exact; do
        for graph in scale=32:22 scale=32:22:lanczos scale=32:22:flags=lanczos 'sws_flags=lanczos;scale=32:22' format=yuv422p; do
            pass $exact --vf "$graph" in.y4m out.y4m
            expect_near "$(column out.y4m y) $(column out.y4m u)" '40 200 40 200 40 200 40 200' 1
        done
    done
    pass --vf scale=32:22:interl=0 in.y4m out.y4m
    expect_near "$(column out.y4m y)" '120 120 120 120' 30
}

test_tone_mapping_takes_the_hdr_tags_along() {
    skip_if_sanitized
    need_filter zscale
    local place graph=zscale=t=linear,format=gbrpf32le,zscale=p=bt709,tonemap=hable,zscale=t=bt709:m=bt709:r=tv,format=yuv420p
    ff "${VIDEO[@]}" -frames:v 2 -pix_fmt yuv420p10le -colorspace bt2020nc -color_trc smpte2084 -color_primaries bt2020 \
        -c:v libx265 -preset ultrafast -x265-params 'log-level=none:max-cll=1000,400' in.mkv
    for place in "${PLACES[@]}"; do
        pass "$place" $graph in.mkv out.mkv
        expect_no_warning
        expect_equal "$(probe out.mkv v:0 stream=pix_fmt,color_space,color_transfer,color_primaries)" 'yuv420p bt709 bt709 bt709'
        expect_equal "$(probe out.mkv v:0 stream_side_data=max_content:frame_side_data=max_content)" ''
    done
    pass --vf crop=64:64 -e preset=ultrafast in.mkv out.mkv
    [[ $(probe out.mkv v:0 stream_side_data=max_content) == 1000 ]] || fail "a crop has lost the light levels"
}

test_colours_stay_what_they_were() {
    local graph
    ff -f lavfi -i color=0xC83228:s=96x64:d=0.04 in.y4m
    for graph in scale=1280:720 scale=out_color_matrix=bt709 scale=1280:720,format=gbrp,format=yuv420p; do
        pass --vf $graph -c ffv1 in.y4m out.mkv
        pass out.mkv out.ppm
        expect_near "$(tail -c 3 out.ppm | od -An -tu1)" '200 50 40' 4
    done
    pass --vf null -c ffv1 in.y4m out.mkv
    expect_equal "$(probe out.mkv v:0 stream=color_space,color_transfer,color_primaries)" 'unknown unknown unknown'
}

test_a_graph_sees_the_picture_upright() {
    local place
    ff "${VIDEO[@]}" -frames:v 2 -qp 0 in.mp4
    with_matrix in.mp4 0 1 -1 0
    ff -i in.mp4 -vf crop=32:80:0:0 -qp 0 wanted.mp4
    for place in "${PLACES[@]}"; do
        pass "$place" crop=32:80:0:0 --crf 0 in.mp4 out.mp4
        expect_same frame_sums wanted.mp4 out.mp4
    done
    pass --compare --post-vf scale=iw/2:-1 in.mp4 out.mp4
    expect_equal "$(probe out.mp4 v:0 stream=width,height:stream_side_data=rotation)" '64 48'
}

test_a_photo_keeps_its_tags_and_is_turned_once() {
    skip_if_sanitized
    ff "${VIDEO[@]}" -frames:v 1 in.jpg
    exiftool -q -overwrite_original -n -Orientation=6 -Artist=nobody in.jpg
    pass --vf 'split[a][b];[a][b]hstack' --post-vf scale=iw/2:-1 in.jpg out.jpg
    expect_equal "$(exiftool -n -s3 -Orientation -Artist -ImageSize out.jpg | xargs)" '1 nobody 64 48'
}

test_numbered_pictures_are_numbered_anew() {
    ff "${VIDEO[@]}" -frames:v 6 -start_number 101 in%d.png
    pass --sequence --vf framestep=2 in%d.png a%d.png
    pass --sequence --start 2 --post-vf hflip in%d.png b%d.png
    expect_equal "$(echo a*.png b*.png)" 'a101.png a102.png a103.png b103.png b104.png b105.png b106.png'
    expect_same frame_sums in105.png a103.png
}

test_exact_does_not_depend_on_the_processor() {
    pass --exact --vf scale=50:34:flags=lanczos -c ffv1 "$(plain_clip)" out.mkv
    ff -cpuflags 0 -i "$(plain_clip)" -vf scale=50:34:flags=lanczos -c:v ffv1 wanted.mkv
    expect_same frame_sums wanted.mkv out.mkv
    refuse 2 '--vf: shufflepixels gives other frames on each run' --exact --vf shufflepixels "$(plain_clip)" none.mkv
}

test_the_timecode_follows_the_rate() {
    ff -i "$(plain_clip)" -c copy -timecode 01:00:00:12 in.mov
    pass --vf fps=48 --start 6 in.mov out.mov
    expect_equal "$(probe out.mov v:0 stream_tags=timecode)" 01:00:00:30
}

test_wrong_graphs() {
    local status pattern place graph
    cp "$(plain_clip)" in.mp4
    while IFS='|' read -r status pattern place graph; do
        refuse "$status" "$pattern" "$place" "$graph" in.mp4 none.mkv
    done <<'END'
2|--vf: .*No such filter: 'bwdiff'|--vf|bwdiff
2|--post-vf: .*'nope'|--post-vf|crop=nope=1
2|one input and one output|--vf|split
1|Invalid too big|--vf|crop=500:500
1|9000x6000.*8192|--post-vf|scale=9000:6000
1|--vf gives no frames|--vf|select=0
1|--post-vf gives no frames|--post-vf|trim=start=100
2|metadata would write a file|--vf|metadata=print:file=in.mp4
2|psnr would write a file|--post-vf|split[a][b];[a][b]psnr@x='in.mp4'
2|no regular file called 'missing.png'|--vf|movie=missing.png[logo];[in][logo]overlay
END
    cmp in.mp4 "$(plain_clip)"
}

test_a_file_with_a_colon_and_a_quote() {
    local name="10\\\\:30 it\\\\\\'s.png"
    ff -f lavfi -i color=red:s=96x64 -frames:v 1 "file:10:30 it's.png"
    refuse 2 "takes '10:30 it's.png' for an address; put ./" --vf "movie=${name}[a];[in][a]overlay" "$(plain_clip)" none.mkv
    pass --vf "movie=./${name}[a];[in][a]overlay" --frames 1 "$(plain_clip)" out.mkv
    expect_near "$(first_pixel out.mkv)" '255 0 0' 4
}

test_the_library_is_loaded_only_for_a_graph() {
    LD_DEBUG=files nrfilter -q --route cpu --intensity 0 -f null "$(plain_clip)" - 2>plain.txt
    LD_DEBUG=files nrfilter -q --route cpu --intensity 0 --vf null -f null "$(plain_clip)" - 2>graph.txt
    expect_equal "$(grep -l libavfilter plain.txt graph.txt)" graph.txt
}

run_tests "$@"
