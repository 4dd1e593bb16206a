#!/bin/bash
# The half route's kernels, and the self-test that both fast routes start with, on a software device.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/new-vulkan.sh
. "$SOURCE/tests/support/new-vulkan.sh"

test_every_kind_of_step() {
    on_new_lavapipe pairs_of_halves
}

test_the_self_test() {
    on_new_lavapipe the_self_test_notices_two_weights_swapped
}

run_tests "$@"
