#!/bin/bash
# The routes that need no GPU give the known digests. tests/long/digests.sh has the other sizes and routes.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/digests.sh
. "$SOURCE/tests/support/digests.sh"

test_reference_with_31_blocks() {
    skip_if_sanitized
    expect_digests reference 31 64x64
}

# The other cases take the processor's best level. The plain one is slow, and is in tests/long.
test_cpu_with_31_blocks_on_three_threads_of_avx2() {
    grep -qw avx2 /proc/cpuinfo || skip "this processor has no AVX2"
    expect_digests cpu 31 64x64 -j 3 --cpu-level avx2
}

test_a_cpu_level_is_taken_or_refused() {
    local job=(nrfilter -v --route cpu --intensity 0 --raw 1x1:gray -f rawvideo - /dev/null)
    echo | "${job[@]}" --cpu-level plain 2>log.txt
    grep 'route cpu on plain C' log.txt
    grep -qw avx512bw /proc/cpuinfo || echo | expect_failure 3 'lacks the instructions' "${job[@]}" --cpu-level avx512
}

test_cpu_with_71_blocks_on_one_thread() {
    skip_if_sanitized
    expect_digests cpu 71 64x64 -j 1
}

# The fused run drops the dead stages and the instrumented one does not; digests fails if their heads differ.
test_dead_branches_leave_the_head_alone() {
    skip_if_sanitized
    make-model shallow shallow 2
    nrtool digests --route cpu --model shallow --size 50x37 --seed 7 >digests.txt
    diff <(cut -d' ' -f1 digests.txt) <(cut -d' ' -f1 "$SOURCE/tests/vectors/31-64x64.txt")
}

run_tests "$@"
