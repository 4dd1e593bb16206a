#!/bin/bash
# Training the denoiser, on the CPU. The cases are in tests/denoise.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# with_torch MODULE [ARGUMENT]...
with_torch() {
    skip_if_sanitized
    /usr/bin/python3 -c 'import importlib.util as u; exit(not (u.find_spec("torch") and u.find_spec("cv2")))' ||
        skip "no python3-torch or python3-opencv"
    CUDA_VISIBLE_DEVICES='' BUILD=$BUILD OMP_NUM_THREADS=1 PYTHONPATH=$SOURCE/train /usr/bin/python3 -B -m "$@"
}

test_pytorch_stays_close_to_the_cpu_route() {
    with_torch common.check_imitation "$BUILD" "$SOURCE/models/denoise-3.bin"
}

# One process for them all, since PyTorch takes seconds to load.
test_material_goals_and_runs() {
    with_torch unittest discover "$SOURCE/tests/denoise"
}

run_tests "$@"
