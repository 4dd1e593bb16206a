#!/bin/bash
# Trains a relighting model for a few small steps, with a pause, and scores it through nrfilter.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
export OMP_NUM_THREADS=1 PYTHONPATH=$SOURCE/train
python=(/usr/bin/python3 -B -m)

test_training_resumes_and_is_scored() {
    skip_if_sanitized
    /usr/bin/python3 -c 'import torch' || skip "no python3-torch"
    mkdir -p {training,unseen}/photograph
    ff -f lavfi -i testsrc2 -frames:v 1 training/photograph/a.png
    ff -f lavfi -i mandelbrot -frames:v 1 unseen/photograph/b.png
    "${python[@]}" zipfile -c all.zip training unseen

    local train=("${python[@]}" relight model --build "$BUILD" --assets all.zip --steps 3
        --batch 1 --side 64 --rounds 1 --variety 1 --workers 1 --memory 0.01)
    "${train[@]}" >first.log &
    until grep -qs 'step 1: loss' first.log; do
        kill -0 $! || fail "training ended early"
        sleep 0.1
    done
    kill $!
    wait $!
    grep -q 'paused' first.log || fail "it did not pause"
    "${train[@]}" >second.log
    grep -q 'going on from' second.log || fail "it began again"
    expect_equal "$(tail -n 1 second.log)" "step 3: done"

    "${python[@]}" relight.cases cases all.zip --build "$BUILD" --count 1 --side 32
    "${python[@]}" relight.evaluate model cases --build "$BUILD" | tee scores
    for row in 'made | gain' 'assets | change of the effect' 'menus | PSNR' 'photographs | PSNR'; do
        grep -qE "^\| ${row/|/.}.* (dB|codes)" scores || fail "no row for $row"
    done
}

run_tests "$@"
