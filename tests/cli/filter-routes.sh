#!/bin/bash
# The whole filter, network included, gives the same frames on the CPU and on Vulkan.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_hashes_are_equal_across_routes_and_depths() {
    skip_if_sanitized
    with-vulkan true || skip "there is no Vulkan device"
    make-model model shallow
    ffmpeg -v error -f lavfi -i testsrc2=s=96x64 -frames:v 2 -c:v ffv1 in.mkv
    local common=(-q -m model --warmup 1 --style natural -c ffv1 in.mkv)
    nrfilter "${common[@]}" cpu.mkv --route cpu --queue-depth 1 --hashes cpu.txt
    with-vulkan nrfilter "${common[@]}" shader.mkv --route shader --queue-depth 2 --hashes shader.txt
    expect_equal "$(grep -cv '^#' cpu.txt)" 2
    expect_equal "$(grep -v '^#' shader.txt)" "$(grep -v '^#' cpu.txt)"
}

run_tests "$@"
