#!/bin/bash
# Each allocation of the main job is refused in turn. tests/long/allocations.sh has the other jobs.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/allocations.sh
. "$SOURCE/tests/support/allocations.sh"
make_inputs

test_the_main_job() {
    fail_each_allocation nrfilter --route cpu --frames 1 "$SCRATCH/clip.mp4" out.mp4
}

run_tests "$@"
