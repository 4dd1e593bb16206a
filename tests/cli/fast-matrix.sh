#!/bin/bash
# The matrix route's kernels, on a software device with matrices of 8x8x8.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/new-vulkan.sh
. "$SOURCE/tests/support/new-vulkan.sh"

test_the_kept_spirv_is_what_the_source_gives() {
    need_new_vulkan
    mkdir spirv
    make -s -C "$BUILD" matrix-spirv NEW_GLSLANG="$NEW_VULKAN/bin/glslang" SPIRV_FOLDER="$PWD/spirv"
    diff -r spirv "$SOURCE/shaders/fast/spirv"
}

test_with_the_shortcuts_that_the_probe_allows() {
    on_new_lavapipe probed_matrices_with_half_sums
    grep -q 'chains: 1, weights by lane: 1' log.txt
}

run_tests "$@"
