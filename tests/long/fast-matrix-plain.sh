#!/bin/bash
# The matrix route's kernels as a device gets them that allows no shortcut, on a software device.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/new-vulkan.sh
. "$SOURCE/tests/support/new-vulkan.sh"

test_without_shortcuts_and_with_sums_of_floats() {
    on_new_lavapipe plain_matrices_with_float_sums
}

run_tests "$@"
