#!/bin/bash
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

IMAGEIO=/usr/lib/python3/dist-packages/imageio/resources/images
OPENCV=/usr/share/doc/opencv-doc/examples/data

# The figures go to the terminal, past the test's log.
exec 3>&1

test_shaders_equal_the_c_at_1080p() {
    with-vulkan true || skip "there is no Vulkan device"
    with-vulkan motion-gpu 1920 1080 >&3
}

test_shaders_equal_the_c_past_128_mib_of_vectors() {
    with-vulkan true || skip "there is no Vulkan device"
    with-vulkan motion-gpu 8192 4104 >&3
}

test_warps_as_well_as_dis() {
    /usr/bin/python3 -c 'import cv2' || skip "needs python3-opencv"
    [[ -d $IMAGEIO && -d $OPENCV ]] || skip "needs python3-imageio and opencv-doc"
    /usr/bin/python3 "$SOURCE/tests/long/motion_against_dis.py" 4 \
        "$IMAGEIO"/{cockatoo,realshort}.mp4 "$OPENCV"/{Megamind,tree,vtest}.avi >&3
}

run_tests "$@"
