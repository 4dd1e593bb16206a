#!/bin/bash
# The shader route's 64x64 digests on a software device, under the validation layer. They take minutes.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/digests.sh
. "$SOURCE/tests/support/digests.sh"

nrtool() {
    with-vulkan nrtool "$@"
}

expect_software_digests() {
    nrtool devices >devices.txt
    grep '^device 0: .*; software' devices.txt || skip "this machine has a GPU, which digests.sh tests"
    expect_digests shader "$1" 64x64
}

test_31_blocks() {
    expect_software_digests 31
}

test_71_blocks() {
    expect_software_digests 71
}

run_tests "$@"
