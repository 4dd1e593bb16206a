#!/bin/bash
# A short seeded run of each fuzzer.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_parsers_survive_mutated_files() {
    [ -x "$BUILD/obj/tests/fuzz/parsers" ] || skip "this build was configured without --fuzzers"
    FUZZ_DIRECTORY=$PWD "$SOURCE/tests/fuzz/run" "$BUILD" -runs=2000
}

run_tests "$@"
