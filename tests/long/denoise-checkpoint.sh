#!/bin/bash
# The denoiser's checkpoint in the repository opens, and works through nrfilter.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_it_denoises() {
    skip_if_sanitized
    /usr/bin/python3 -c 'import cv2, torch' || skip "no python3-torch or python3-opencv"
    BUILD=$BUILD OMP_NUM_THREADS=1 PYTHONPATH=$SOURCE/train \
        /usr/bin/python3 -B -m unittest discover "$SOURCE/tests/denoise" 'long_*.py'
}

run_tests "$@"
