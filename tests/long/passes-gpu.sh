#!/bin/bash
# Masks, passes, --network-scale and --steady on a GPU: the same bytes as the cpu route, and what each costs.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"
exec 5>&1

# make_raw FILE BYTES FRAMES: a texture that slides by a byte a frame. It needs no ffmpeg, which a GPU's host may lack.
make_raw() {
    local frame
    seq 1000000000 | head -c $(($2 + $3)) >texture || true
    for ((frame = 1; frame <= $3; frame++)); do
        tail -c +$frame texture | head -c "$2" || true
    done >"$1"
}

# make_netpbm FILE KIND WIDTH HEIGHT BYTES
make_netpbm() { { printf '%s %d %d 255\n' "$2" "$3" "$4" && { seq 1000000000 | tr 0-4 '\0\1\377\200\376' | head -c "$5" || true; }; } >"$1"; }

has_route() { nrtool devices | grep "^  $1: yes" >/dev/null; }

# expect_the_cpus_bytes ARGUMENT...
expect_the_cpus_bytes() {
    local route
    nrfilter --route cpu --exact --hashes cpu.txt "$@"
    for route in shader tensor; do
        has_route $route || continue
        nrfilter --route $route --exact --hashes $route.txt "$@"
        expect_same frame_lines cpu.txt $route.txt
        figure "$route equals cpu"
    done
}

test_every_exact_route_gives_the_same_bytes() {
    has_route shader || skip "there is no Vulkan device"
    make_raw in.yuv $((200 * 120 * 3 / 2)) 3
    make_netpbm mask.pgm P5 50 30 1500
    make_netpbm control.ppm P6 40 30 3600
    local options=(--raw 200x120:yuv420p --mask mask.pgm --steady 0.8 --control-mask control.ppm --mask-mode mean
        --passes 2 --then builtin --network-scale 0.6 --intensity 0.5 --control-mask off --warmup 1 -f null in.yuv -)
    expect_the_cpus_bytes "${options[@]}"
}

test_denoising_and_then_relighting_gives_the_same_bytes() {
    has_route shader || skip "there is no Vulkan device"
    command -v ffmpeg || skip "there is no ffmpeg"
    make_yard_pan in.y4m 3
    expect_the_cpus_bytes --model builtin --then builtin:relight --tone 1.5 --warmup 1 -f null in.y4m -
}

# Motion is then searched at the smaller size, while the frame before is still at work.
test_a_smaller_first_pass_gives_the_same_bytes() {
    has_route shader || skip "there is no Vulkan device"
    make_raw in.yuv $((400 * 240 * 3 / 2)) 8
    expect_the_cpus_bytes --raw 400x240:yuv420p --scene-cut off --network-scale 0.4 -f null in.yuv -
}

# milliseconds SIZE OPTION...: of the GPU's work on a frame, without the motion search that runs beside it.
milliseconds() {
    [ -e "$1-long.yuv" ] || for _ in $(seq 20); do cat "$1.yuv"; done >"$1-long.yuv"
    nrfilter -q --route tensor --scene-cut off --raw "$1:yuv420p" --stats stats.json -y "${@:2}" -f null "$1-long.yuv" -
    tr -d ' \t\n' <stats.json | sed -E 's/.*"frames":([0-9]+),.*"filter":([0-9.e-]+).*/\2 \1/' | awk '{ printf "%.3f", 1000 * $1 / $2 }'
}

# Of the last job, in ms. Passes are compared by this, since the GPU's time misses a search that finds the GPU idle.
pace() { awk '/"steady_seconds_per_frame"/ { printf "%.3f", 1000 * $2 }' stats.json; }

test_what_they_cost() {
    has_route tensor || skip "there is no GPU with the tensor route"
    make_raw 1920x1080.yuv $((1920 * 1080 * 3 / 2)) 15
    make_raw 3840x2160.yuv $((3840 * 2160 * 3 / 2)) 5
    make_netpbm mask.pgm P5 1920 1080 $((1920 * 1080))
    make_netpbm control.ppm P6 1920 1080 $((1920 * 1080 * 3))
    local model one masked controlled single two steady full half
    for model in builtin synthetic; do
        one=$(milliseconds 1920x1080 -m $model)
        single=$(pace)
        masked=$(milliseconds 1920x1080 -m $model --mask mask.pgm)
        controlled=$(milliseconds 1920x1080 -m $model --control-mask control.ppm)
        milliseconds 1920x1080 -m $model --passes 2 >/dev/null
        two=$(pace)
        steady=$(milliseconds 1920x1080 -m $model --steady 0.8)
        full=$(milliseconds 3840x2160 -m $model)
        half=$(milliseconds 3840x2160 -m $model --network-scale 0.5)
        figure "$model, ms a frame at 1080p: $one; mask $masked, control mask $controlled, steady $steady"
        figure "$model, ms from frame to frame at 1080p: $single; two passes $two"
        figure "$model, ms a frame at 4K: $full; at half scale $half"
        echo "$masked < $one + 0.1 && $controlled < $one + 0.1 && $two < 2 * $single && $half < 0.4 * $full &&" >>bars
    done
    expect_true "$(xargs <bars) 1"
}

run_tests "$@"
