#!/bin/bash
# What the GPU routes say on machines that cannot run them.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

make-model "$SCRATCH/model" shallow
export NRFILTER_MODEL=$SCRATCH/model

require_only_software() {
    with-vulkan nrtool devices >devices.txt
    grep -q '^device 0: .*; software' devices.txt || skip "this machine has a GPU"
}

# expect_no_gpu CAUSE
expect_no_gpu() {
    nrtool devices | grep "^no GPU routes: .*$1"
    expect_failure 3 "shader route is unavailable: .*$1" nrtool bench --size 64x64 --route shader
    nrtool bench --size 64x64 --frames 1 2>notes.txt
    expect_equal "$(grep -c "passing over .*$1" notes.txt)" 1
    grep 'route cpu' notes.txt
}

test_a_loader_that_does_not_load() {
    touch libvulkan.so.1
    LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} expect_no_gpu 'no Vulkan loader'
}

test_no_driver() {
    VK_ICD_FILENAMES=$PWD/none.json VK_DRIVER_FILES=$PWD/none.json expect_no_gpu Vulkan
}

test_a_software_device_is_listed_and_passed_over() {
    require_only_software
    grep -x '  shader: yes, with the ada arithmetic' devices.txt
    grep '^  tensor: no: .*NVIDIA' devices.txt
    nrtool bench --size 64x64 --frames 1 -v 2>notes.txt
    grep 'created the Vulkan instance in [0-9]* ms' notes.txt
    grep 'passing over .*only a software device' notes.txt
    grep 'route cpu' notes.txt
}

test_a_device_that_is_not_there() {
    with-vulkan true
    expect_failure 3 'there is no device 60' nrtool bench --size 64x64 --device 60
}

test_too_little_memory() {
    require_only_software
    [ "$(sed -nE 's/^device 0: .* ([0-9]+) MiB free.*/\1/p' devices.txt)" -lt 8000 ] || skip "the picture would fit"
    expect_failure 3 'too little GPU memory: [0-9]+ MiB are needed' nrtool bench --size 8192x8192 --route shader
}

run_tests "$@"
