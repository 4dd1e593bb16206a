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

test_a_task_gets_the_gpu_that_its_scheduler_granted() {
    with-vulkan nrtool devices | grep -E '^  uuid: [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'
    # Stand-ins for a host with two cards, which Vulkan and the scheduler count in opposite orders.
    mkdir bin
    printf '#!/bin/sh\ncat %q\n' "$PWD/devices.txt" >bin/nrtool
    # shellcheck disable=SC2016 # for the stand-in to expand
    printf '%s\n' '#!/bin/sh' 'case $1 in --id=0) echo GPU-bb ;; --id=1) echo GPU-aa ;; *) echo GPU-cc ;; esac' >bin/nvidia-smi
    chmod +x bin/*
    printf '%s\n' 'device 0: A' '  uuid: aa' 'device 1: B' '  uuid: bb' 'device 2: C; software, so' '  uuid: 00' >devices.txt
    task() { PATH=$PWD/bin:$PATH CUDA_VISIBLE_DEVICES=$1 "$SOURCE/examples/cluster/on-granted-gpu" nrtool echo run; }
    expect_equal "$(task 0)" 'run --device 1'
    expect_equal "$(task 1,0)" 'run --device 0'
    expect_equal "$(task '')" run
    expect_failure 1 'cannot tell which device' task 2
    sed -i 3,4d devices.txt
    expect_equal "$(task 2)" run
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
