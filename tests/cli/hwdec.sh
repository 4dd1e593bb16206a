#!/bin/bash
# --hwdec, on the fake device of tests/linked. tests/long/hwdec-gpu.sh takes a real one.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"
PATH=$BUILD/obj/tests/faulty:$PATH
export FAKE_DEVICE=sound

ff -f lavfi -i testsrc2=s=100x62:r=24:d=2 -g 10 -bf 3 -x264-params open-gop=1:scenecut=0 "$SCRATCH/open-gop.mp4"

KINDS=$(ffmpeg -hide_banner -hwaccels)
need_cuda() { [[ $KINDS == *cuda* ]] || skip "this FFmpeg has no cuda"; }

# expect_cpu_frames MESSAGE INPUT [OPTION...]: the device's run says so, and gives the hashes of a run without it.
expect_cpu_frames() {
    local reference=$SCRATCH/${2##*/}.txt
    [ -e "$reference" ] || pass --hashes "$reference" "${@:3}" -f null "$2" -
    pass --hwdec cuda --hashes device.txt "${@:3}" -f null "$2" -
    expect_log "$1"
    cmp "$reference" device.txt
}

test_a_sound_device_gives_the_frames_of_the_cpu() {
    need_cuda
    ff "${VIDEO[@]}" -frames:v 10 -pix_fmt yuv420p10le -x265-params log-level=none -c:v libx265 -preset ultrafast 10.mkv
    ff "${VIDEO[@]}" -frames:v 12 -pix_fmt yuv420p12le -deadline realtime 12.webm
    for clip in ../open-gop.mp4 10.mkv 12.webm; do
        expect_cpu_frames 'cuda decodes, and may hide damage' $clip
        expect_no_warning
    done
}

test_the_cpu_takes_over_wherever_the_device_fails() {
    need_cuda
    for FAKE_DEVICE in unsupported:0 wrong:0 wrong:7 lost:1 unreadable:19 lost:20 lost:33 lost:47; do
        expect_cpu_frames 'warning: .*the CPU decodes' ../open-gop.mp4
        expect_equal "$(grep -c warning log.txt)" 1
    done
    expect_log 'the CPU decodes from here on'
    ff -i ../open-gop.mp4 -x264-params intra-refresh=1:keyint=8 refreshed.mkv
    FAKE_DEVICE=lost:41 expect_cpu_frames 'from here on' refreshed.mkv
    FAKE_DEVICE=lost:33 pass --hwdec cuda -c ffv1 - piped.mkv < <(ff -i ../open-gop.mp4 -c copy -f nut -)
    expect_same frame_sums piped.mkv ../open-gop.mp4
}

test_frames_that_turn_out_wrong_are_reported() {
    need_cuda
    FAKE_DEVICE=late-wrong:20 pass --hwdec cuda -f null ../open-gop.mp4 -
    expect_log "frames that cuda decoded differ from the CPU's"
}

test_what_a_device_might_decode_differently_stays_on_the_cpu() {
    need_cuda
    local message name options
    while IFS='|' read -r message name options; do
        # shellcheck disable=SC2086 # several words
        ff "${VIDEO[@]}" -frames:v 2 $options "$name"
        pass --hwdec cuda -f null "$name" -
        expect_log "warning: $name: --hwdec: the CPU decodes: .*$message"
    done <<'END'
not mpeg2video|a.mpg|-c:v mpeg2video
4:2:0|b.mkv|-pix_fmt yuv422p
interlaced|c.mkv|-flags +ildct -vf setfield=tff
no times|d.h264|
END
    pass --hwdec cuda --exact -f null ../open-gop.mp4 -
    expect_log 'the CPU decodes: a device does not report damage'
}

test_a_change_of_size_and_a_hole() {
    need_cuda
    ff "${VIDEO[@]}" -c:v libx264 -qp 5 -g 6 first.ts
    ff "${VIDEO[@]}" -c:v libx264 -frames:v 4 -s 64x48 -output_ts_offset 1 second.ts
    cat first.ts second.ts >resized.ts
    expect_cpu_frames 'the CPU decodes from here on' resized.ts
    { head -c $((188 * 50)) first.ts && tail -c +$((188 * 54 + 1)) first.ts; } >holed.ts
    expect_cpu_frames 'the CPU decodes.*damaged' holed.ts -j 1
    expect_log 'missing'
}

test_a_chunk_seeks_on_the_device() {
    need_cuda
    nrtool split --chunks 2 --split-shots --overlap 0 ../open-gop.mp4 plan.json
    pass -c ffv1 --plan plan.json --chunk 1 ../open-gop.mp4 cpu.mkv
    pass -c ffv1 --plan plan.json --chunk 1 --hwdec cuda ../open-gop.mp4 device.mkv
    expect_no_warning
    expect_same frame_sums cpu.mkv device.mkv
}

test_auto_and_a_missing_device() {
    need_cuda
    pass --hwdec auto -f null ../open-gop.mp4 -
    expect_log 'the CPU decodes: it has threads enough'
    expect_no_warning
    unset FAKE_DEVICE
    expect_cpu_frames 'warning: .*no cuda device could be opened' ../open-gop.mp4
    refuse 2 "'cdua' is not auto, off or" --hwdec cdua ../open-gop.mp4 out.mp4
}

run_tests "$@"
