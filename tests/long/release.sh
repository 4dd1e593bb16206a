#!/bin/bash
# From a tarball and from a clone, the installed programs do the main job with the source tree gone.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
type make glslangValidator >/dev/null || skip "there are no build tools here"

# install_and_filter TREE BUILD-DIRECTORY CONFIGURE
install_and_filter() {
    local prefix=$PWD/prefix
    mkdir -p "$2"
    (cd "$2" && "$3" --prefix="$prefix" && make -s -j"$(nproc)" install)
    rm -rf "$1" "$2"
    ffmpeg -v error -f lavfi -i testsrc2=64x64:r=2:d=1 -f lavfi -i sine=d=1 in.mp4
    "$prefix/bin/nrfilter" --model synthetic in.mp4 out.mp4
    ffprobe -v error -count_frames -show_entries stream=codec_type,nb_read_frames -of csv=p=0 out.mp4 >streams.txt
    grep -x video,2 streams.txt
    grep audio streams.txt
}

test_a_tarball_built_in_its_own_tree() {
    local tarball
    tarball=$(make -s -C "$BUILD" dist)
    mkdir tree
    tar -xf "$BUILD/$tarball" -C tree --strip-components=1
    tree/packaging/make-tarball again
    diff <(tar -tf again.tar.gz | cut -d/ -f2-) <(tar -tf "$BUILD/$tarball" | cut -d/ -f2-)
    install_and_filter tree tree ./configure
}

test_a_clone_built_out_of_tree() {
    [ -e "$SOURCE/.git" ] || skip "the source is no git repository"
    git clone -q "$SOURCE" 'a folder/tree'
    install_and_filter 'a folder' 'a folder/build' ../tree/configure
}

run_tests "$@"
