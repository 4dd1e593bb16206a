# shellcheck shell=bash
# For tests of the digests, after lib.sh.

# expect_digests ROUTE BLOCKS SIZE [OPTION...]: nrtool digests prints exactly that file of vectors.
expect_digests() {
    local model=synthetic
    if [ "$2" != 71 ]; then
        model=$SCRATCH/synthetic-$2
        [ -d "$model" ] || nrtool model synth "$model" --blocks "$2"
    fi
    nrtool digests --route "$1" --model "$model" --size "$3" "${@:4}" >digests.txt
    diff digests.txt "$SOURCE/tests/vectors/$2-$3.txt"
}
