# shellcheck shell=bash
# Sourced by every shell test. BUILD names the build folder; the test runs in a scratch folder of its own.
# A test defines functions named test_* and ends with `run_tests "$@"`. Arguments pick some of them.

: "${BUILD:?BUILD must name the build folder}"
BUILD=$(cd "$BUILD" && pwd)
SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export BUILD SOURCE PATH="$BUILD:$BUILD/obj/tests/tools:$PATH"
unset NRFILTER_MODEL

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH" || exit 1
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$BUILD/obj/cache}
mkdir -p "$XDG_CACHE_HOME" # or a GPU's driver may keep no shaders there, and compile them at every start

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >&2
    exit 77
}

# For a case that is too slow under a sanitizer, or that limits the address space.
skip_if_sanitized() {
    [ -z "${SANITIZE:-}" ] || skip "not under -fsanitize=$SANITIZE"
}

# expect_equal GOT WANTED
expect_equal() {
    [ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# expect_same JUDGE FILE FILE [ARGUMENT]...: the function JUDGE prints the same for both files, and something.
expect_same() {
    local first second
    first=$("$1" "$2" "${@:4}")
    second=$("$1" "$3" "${@:4}")
    [ -n "$first" ] || fail "$1 says nothing of $2"
    diff - <(echo "$second") <<<"$first" || fail "$1: $2 and $3 differ"
}

ff() { ffmpeg -nostdin -v error -y "$@"; }

# For a filter that FFmpeg can be built without.
need_filter() { [[ $(ff -filters) == *" $1 "* ]] || skip "this FFmpeg has no $1"; }

# expect_failure STATUS PATTERN COMMAND...: the command exits so, and its stderr matches.
expect_failure() {
    local wanted=$1 pattern=$2 status=0
    shift 2
    "$@" 2>stderr.txt || status=$?
    [ "$status" = "$wanted" ] || fail "$*: exit status $status, wanted $wanted: $(cat stderr.txt)"
    grep -Eq -- "$pattern" stderr.txt || fail "$*: no '$pattern' in: $(cat stderr.txt)"
}

# Each test gets `set -e` and an empty folder below $SCRATCH. Prints "ok", "skip" or "FAIL" and its name.
run_tests() {
    local names=("$@") name result=0
    [ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_)
    set +e
    for name in "${names[@]}"; do
        mkdir "$SCRATCH/$name"
        (
            set -euo pipefail
            cd "$SCRATCH/$name"
            "$name"
        ) </dev/null >"$SCRATCH/$name.log" 2>&1
        case $? in
        0) echo "ok $name" ;;
        77) echo "skip $name: $(tail -n 1 "$SCRATCH/$name.log")" ;;
        *)
            echo "FAIL $name"
            sed 's/^/    /' "$SCRATCH/$name.log"
            result=1
            ;;
        esac
    done
    return $result
}
