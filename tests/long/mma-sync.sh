#!/bin/bash
# The kernels for RTX 40 and 50 cards, as far as they can be tested without one.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/digests.sh
. "$SOURCE/tests/support/digests.sh"

require_hopper() {
    nrtool devices | grep '^device .*H[12]00' || skip "there is no Hopper card"
}

test_exact_with_the_instruction_in_software() {
    require_hopper
    mkdir build
    ln -s "$BUILD/obj/tests/tools/nrtool-software-mma" build/nrtool
    PATH=$PWD/build:$PATH
    expect_digests tensor 31 64x64
    expect_digests tensor 71 64x64
    expect_digests tensor 71 512x512
    expect_digests tensor 71 1920x1080
}

# Hopper lowers the instruction to ones on halves, which round otherwise.
test_the_self_test_rejects_the_real_kernels_on_hopper() {
    require_hopper
    expect_failure 3 'self-test failed.*differ from the ada arithmetic' \
        nrtool-ada-mma bench --model synthetic --route tensor --size 64x64
}

# assemble GENERATION TARGET
assemble() {
    local module
    for module in "$BUILD/obj/ptx/$1"/*.ptx; do
        ptxas --verbose --gpu-name "$2" "$module" --output-file module.cubin 2>report.txt
        grep -q ' 0 bytes spill stores' report.txt
        if grep -E ' [1-9][0-9]* bytes (spill|stack)|Performance Loss' report.txt; then
            fail "$module on $2"
        fi
    done
}

test_ptxas_takes_every_module_without_spills() {
    command -v ptxas || skip "there is no ptxas; it comes with the CUDA toolkit, 12.8 or later"
    assemble hopper sm_90a
    assemble ada sm_89
    assemble ada sm_120
}

run_tests "$@"
