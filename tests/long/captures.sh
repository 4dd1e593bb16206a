#!/bin/bash
# Whole-frame captures of every kind, and the checks that need much of the plain C.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

export NRFILTER_MODEL=$SCRATCH/model
make-model model shallow
make-pattern 65 47 3 8 1 >420p8.raw
make-pattern 65 47 3 16 0 >444p16.raw

# round_trip VERDICTS FRAME FILE PIXFMT [OPTION]...
round_trip() {
    nrfilter -q -y --route cpu --raw "65x47:$4" "${@:5}" -f raw "$3" out.raw --capture captures --capture-frames "$2"
    expect_equal "$(nrtool parity --route cpu --repeat 1 "captures/frame-00000$2" | tail -n 1)" "PASS: $1 bit-exact"
}

test_each_kind_of_frame_runs_again() {
    round_trip 43 0 ../420p8.raw yuv420p --warmup 1 --seed 9 --no-auto-mask
    round_trip 43 2 ../444p16.raw yuv444p16le --history static --in-transfer smpte2084 --paper-white 100
    round_trip 39 2 ../444p16.raw gray16le --history off --style cinematic --intensity 0.7
    ff -f rawvideo -s 65x47 -pix_fmt gbrp16le -i ../444p16.raw -pix_fmt gbrpf32le -f rawvideo floats.raw
    round_trip 45 2 floats.raw gbrpf32le
    expect_equal "$(cd captures/frame-000002 && echo source* result*)" \
        "source-b.f32 source-g.f32 source-r.f32 result-b.f32 result-g.f32 result-r.f32"
    local frame
    for frame in 0 1 2; do
        { printf 'PIEH\101\0\0\0\57\0\0\0' && printf '\0\0\200\77%.0s' $(seq $((65 * 47 * 2))); } >$frame.flo
    done
    round_trip 43 1 ../420p8.raw yuv420p --motion-in %d.flo --start-number 0
}

test_a_resumed_job_captures_the_history_of_its_checkpoint() {
    local job=(nrfilter -q --route cpu --raw 65x47:yuv420p --scene-cut off -c ffv1 --capture-frames 2)
    "${job[@]}" --capture whole ../420p8.raw whole.mkv
    # A file in the way of the capture stops the job at that frame.
    mkdir -p resumed/frame-000002
    echo other >resumed/frame-000002/features.f32
    expect_failure 1 'the file exists' "${job[@]}" --resume --checkpoint 0 --capture resumed ../420p8.raw resumed.mkv
    rm -r resumed
    "${job[@]}" --resume --checkpoint 0 --stats stats.json --capture resumed ../420p8.raw resumed.mkv
    expect_equal "$(jq .resumed_at stats.json)" 2
    nrtool diff whole resumed
}

test_the_shader_route_captures_the_same_frame() {
    with-vulkan true
    local route
    for route in cpu shader; do
        nrfilter --route $route --raw 65x47:yuv420p ../420p8.raw $route.nut --capture $route --capture-frames 2
    done
    nrtool diff cpu shader
}

test_verify_passes_a_sound_route_and_names_the_other_parts() {
    nrfilter -q --route cpu --raw 65x47:yuv420p --frames 1 ../420p8.raw out.nut --capture captures
    local fault
    for fault in adapter feed-forward scores; do
        PLANTED_FAULT=$fault expect_failure 1 "in the $fault of block 0" \
            "$BUILD/obj/tests/faulty/nrtool" verify --route cpu captures/frame-000000
    done
    nrtool verify --route cpu captures/frame-000000 | grep '^PASS'
}

# Every earlier part must be found sound, in a window that the edge cuts and in the ViT.
test_verify_sees_inside_each_kind_of_block() {
    export NRFILTER_MODEL=synthetic
    nrfilter -q --route cpu --raw 65x47:yuv420p --frames 1 ../420p8.raw out.nut --capture captures
    local channels
    for channels in 64 512 1024; do
        PLANTED_FAULT=projection-$channels expect_failure 1 'in the projection of block [0-9]+, at x 0, y 0, channel 0' \
            "$BUILD/obj/tests/faulty/nrtool" verify --route cpu captures/frame-000000
    done
}

test_a_tolerance_passes_the_blackwell_arithmetic() {
    echo '{"videos": ["../420p8.raw"], "optionSets": [
        {"name": "near", "minPsnr": 35, "options": ["--raw", "65x47:yuv420p", "--frames", "1"]}]}' >suite.json
    nrtool regress record --route cpu suite.json
    PLANTED_FAULT=blackwell "$BUILD/obj/tests/faulty/nrtool" regress check --route reference suite.json |
        grep 'passed .* from "ada" to "blackwell"; samples differ by at most'
}

run_tests "$@"
