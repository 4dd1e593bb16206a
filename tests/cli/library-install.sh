#!/bin/bash
# The library as its users get it: installed, and found through pkg-config.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
skip_if_sanitized
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

PREFIX="$SCRATCH/a prefix"
make -s -C "$BUILD" install PREFIX="$PREFIX" LDCONFIG=true
STRICT=(-Wall -Wextra -Wpedantic -Werror)

make_shots "$SCRATCH/shots.mp4" 2
ff -i "$SCRATCH/shots.mp4" -frames:v 4 -f rawvideo "$SCRATCH/in.raw"
filter -q --frames 4 --intensity 0.8 --hashes "$SCRATCH/hashes.txt" --stats "$SCRATCH/stats.json" \
    "$SCRATCH/shots.mp4" "$SCRATCH/out.y4m"

# build PREFIX COMPILER ARGUMENT...: adds the flags of the copy that is installed there. xargs reads their quoting.
build() { PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs nrfilter | xargs "${@:2}" "${STRICT[@]}"; }

# expect_the_program_s_hashes FRAMES COMMAND...
expect_the_program_s_hashes() {
    expect_equal "$(jq -c .cuts ../stats.json)" '[2]'
    local size=$((96 * 64 * 3 / 2))
    head -c $(($1 * size)) ../in.raw | "${@:2}" 96 64 model ../shallow route cpu intensity 0.8 >out.raw
    diff <(split -b $size --filter=sha256sum out.raw | cut -d' ' -f1) <(frame_lines -m "$1" ../hashes.txt | cut -d' ' -f3)
}

test_the_example_with_the_shared_library() {
    build "$PREFIX" cc -std=c99 -o example "$PREFIX/share/doc/nrfilter/examples/filter-raw.c"
    readelf -d example | grep -F '[libnrfilter.so.1]'
    expect_the_program_s_hashes 4 env LD_LIBRARY_PATH="$PREFIX/lib" ./example
}

test_the_example_with_the_archive() {
    PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --static --cflags --libs nrfilter |
        sed 's/-lnrfilter/-l:libnrfilter.a/' | xargs cc -o example "$SOURCE/examples/filter-raw.c"
    expect_the_program_s_hashes 1 ./example
}

test_the_header_from_cxx() {
    printf '#include <nrfilter/nrfilter.h>\n#include <cstdio>\nint main() { std::puts(nr_version()); }\n' >version.cc
    build "$PREFIX" c++ -std=c++11 -o version version.cc
    expect_equal "$(LD_LIBRARY_PATH=$PREFIX/lib ./version)" \
        "$(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --modversion nrfilter)"
}

function_names() { grep -oE '\bnr_[a-z_]+' | sort -u; }

test_only_the_header_s_names_are_exported_and_all_are_in_the_manual() {
    grep '^NR_API' "$PREFIX/include/nrfilter/nrfilter.h" | function_names >declared.txt
    nm -j -D --defined-only "$PREFIX/lib/libnrfilter.so" | sort | diff declared.txt -
    nm -j -g --defined-only "$PREFIX/lib/libnrfilter.a" | sort | diff declared.txt -
    function_names <"$PREFIX/share/man/man3/libnrfilter.3" | diff declared.txt -
}

test_the_library_builds_without_libav_or_vulkan() {
    mkdir modules build
    cp "$(pkg-config --path libcjson)" "$(pkg-config --path nettle)" modules
    ln -s "$SOURCE" source
    (cd build && PKG_CONFIG_LIBDIR=$PWD/../modules ../source/configure --disable-programs --disable-vulkan \
        --prefix="$OLDPWD/prefix" GLSLANG=absent PTX_CC=absent CFLAGS='-O0 -Werror')
    make -s -C build install LDCONFIG=true
    expect_equal "$(readelf -d prefix/lib/libnrfilter.so | grep -cE 'NEEDED.*lib(av|sw|png|vulkan)')" 0
    build "$PWD/prefix" cc -o example "$SOURCE/examples/filter-raw.c"
    export LD_LIBRARY_PATH=prefix/lib
    ./example 96 64 intensity 0 <../in.raw >out.raw
    cmp out.raw ../in.raw
    expect_failure 1 'configured without it' ./example 96 64 route shader
}

test_lint_finds_an_include_that_points_up() {
    cp -r "$SOURCE/src" .
    "$SOURCE/scripts/check-includes" .
    echo '#include "net/plan.h"' >>src/lib/model/model.c
    echo '#include <libavutil/hash.h>' >>src/lib/base/sha256.c
    expect_failure 1 'model\.c.*net/plan\.h' "$SOURCE/scripts/check-includes" .
    grep 'sha256\.c.*libavutil' stderr.txt
}

run_tests "$@"
