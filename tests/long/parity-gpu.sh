#!/bin/bash
# Captures and baselines travel between the tensor route and the CPU, and a proxy fixture runs on the first.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

export NRFILTER_MODEL=synthetic

require_tensor() {
    local status=0
    nrtool digests --route tensor --size 64x64 --arithmetic ada >/dev/null || status=$?
    [ $status != 3 ] || skip "no GPU runs the tensor route with the ada arithmetic"
}

test_a_capture_with_history_passes_on_the_other_route() {
    require_tensor
    make-pattern 642 362 3 8 1 >in.yuv
    local route
    for route in tensor cpu; do
        nrfilter --route $route --raw 642x362:yuv420p in.yuv $route.y4m --capture $route --capture-frames 2
    done
    expect_equal "$(nrtool parity --route cpu tensor/frame-000002 | tail -n 1)" "PASS: 85 bit-exact"
    expect_equal "$(nrtool parity --route tensor cpu/frame-000002 | tail -n 1)" "PASS: 85 bit-exact"
    expect_equal "$(nrtool diff tensor/frame-000002 cpu/frame-000002 | tail -n 1)" "PASS: 90 bit-exact"
    cmp tensor.y4m cpu.y4m
}

test_the_golden_baselines_hold() {
    require_tensor
    ROUTE=tensor bash "$SOURCE/tests/cli/golden.sh"
}

# From 64x64 planes of f32 in the order G, B, R to RGBA.
interleave() {
    printf '%b' "$(od -An -v -tx1 -w4 "$1" | sed 's/ /\\x/g' | awk '{ value[NR] = $0 }
        END { for (i = 1; i <= 4096; i++) printf "%s%s%s%s", value[i + 8192], value[i], value[i + 4096], value[i] }')"
}

# proxy_manifest SEED
proxy_manifest() {
    cat <<EOF
{"sourceDimensions": [64, 64], "fullDimensions": [336, 320], "checks": ["output"],
 "proxy": {"file": "proxy.f32", "width": 64, "height": 64}, "seed": $1, "autoMask": true,
 "conditioning": {"localTone": 0.5, "localStructure": 1.5, "skinStructure": 0.25, "style": 0},
 "nativeOutput": {"file": "output.f32", "width": 64, "height": 64, "dtype": "f32"}}
EOF
}

# The video filter makes the reference: with samples that halves hold exactly, its first frame is that output.
test_a_proxy_fixture_gets_native_noise() {
    require_tensor
    printf '%b' "$(awk 'BEGIN { for (i = 0; i < 12288; i++) printf "\\x00\\x00\\x%02x\\x3e", (i * 37 + int(i / 64) * 5) % 256 }')" >in.raw
    local noise
    for noise in native portable; do
        nrfilter --route tensor --noise $noise --seed 7 --tone 0.5 --structure 1.5 --skin 0.25 \
            --raw 64x64:gbrpf32le --in-transfer iec61966-2-1 in.raw - >$noise.raw
    done
    interleave in.raw >proxy.f32
    interleave native.raw >output.f32
    proxy_manifest 7 >manifest.json
    expect_equal "$(nrtool parity . | tail -n 1)" "PASS: 1 bit-exact"
    expect_failure 3 'needs the tensor route' nrtool parity --route cpu .
    proxy_manifest 8 >manifest.json
    expect_failure 1 'first difference: output' nrtool parity .
    proxy_manifest 7 >manifest.json
    interleave portable.raw >output.f32
    expect_failure 1 'first difference: output' nrtool parity .
}

run_tests "$@"
