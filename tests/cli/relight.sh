#!/bin/bash
# The makings of the relighting model, on the CPU. The cases are in tests/relight.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# One process for them all, since PyTorch takes seconds to load.
test_training_material() {
    skip_if_sanitized
    /usr/bin/python3 -c 'import importlib.util as u; exit(not u.find_spec("torch"))' || skip "no python3-torch"
    OMP_NUM_THREADS=1 PYTHONPATH=$SOURCE/train /usr/bin/python3 -B -m unittest discover "$SOURCE/tests/relight"
}

run_tests "$@"
