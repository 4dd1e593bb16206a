# shellcheck shell=bash
# For tests that refuse allocations, after lib.sh.

# fail_each_allocation PROGRAM ARGUMENT...: runs it in an empty folder once for each allocation that it makes,
# and refuses that one. Each run must say so, exit with status 1 and leave no file but those that $KEPT matches.
fail_each_allocation() {
    local number status left faults=0
    for ((number = 1; ; number++)); do
        rm -rf run refused
        mkdir run
        status=0
        (cd run && FAIL_ALLOCATION=$number FAILED_MARK=../refused timeout 300 "$BUILD/obj/tests/faulty/$1" "${@:2}") \
            >stdout.txt 2>stderr.txt || status=$?
        [ -e refused ] || break
        left=$(find run -type f ! -path "${KEPT:-}")
        if [ $status != 1 ] || [ -n "$left" ] || ! grep -q 'out of memory' stdout.txt stderr.txt; then
            echo "without allocation $number: exit status $status, files '$left': $(cat stderr.txt)" >&2
            faults=$((faults + 1))
        fi
    done
    [ $faults = 0 ] || fail "$*: $faults of $((number - 1)) refusals went wrong"
    [ $status = 0 ] || fail "$*: exit status $status with all its memory: $(cat stderr.txt)"
    [ $number -gt 5 ] || fail "$*: only $((number - 1)) allocations were seen"
    echo "$((number - 1)) allocations: $*"
}

make_inputs() {
    make-model "$SCRATCH/model" shallow
    export NRFILTER_MODEL=$SCRATCH/model
    ffmpeg -v error -f lavfi -i testsrc2=64x48:r=2:d=1 -f lavfi -i sine=d=1 "$SCRATCH/clip.mp4"
}
