#!/bin/bash
# Holds every frame step and the network to the hashes in tests/golden. ROUTE picks the route.
# A change of bits must raise FRAME_VERSION; then record again, with
#     BUILD=build MODE=record bash tests/cli/golden.sh
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

test_the_frames_are_as_recorded() {
    skip_if_sanitized
    ln -s "$SOURCE"/tests/golden/suite.{json,baselines} .
    make-model shallow shallow
    make-pattern 96 64 6 8 1 3 >420p8.raw
    make-pattern 67 45 2 16 0 >444p16.raw
    make-pattern 65 47 2 10 1 >420p10.raw
    nrtool regress "${MODE:-check}" --route "${ROUTE:-cpu}" suite.json
}

run_tests "$@"
