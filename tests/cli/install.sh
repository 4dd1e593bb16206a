#!/bin/bash
# configure, make install and make deb. tests/long/release.sh builds from a tarball and from a clone.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
skip_if_sanitized

# The installed programs filter a clip.
expect_main_job() {
    make-model model constant 1 0 0 0
    ffmpeg -v error -f lavfi -i testsrc2=64x64:r=1:d=1 in.mp4
    "$1/bin/nrfilter" --route cpu --model model in.mp4 out.mp4
    expect_equal "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 out.mp4)" 1
    "$1/bin/nrtool" --version
}

test_install_and_uninstall() {
    local root="$PWD/a root"
    make -s -C "$BUILD" install DESTDIR="$root" PREFIX=/opt/nr
    ls "$root"/opt/nr/share/{man/man1,bash-completion/completions}/nr{filter,tool}* "$root/opt/nr/share/doc/nrfilter/NOTICE"
    expect_main_job "$root/opt/nr"
    make -s -C "$BUILD" uninstall DESTDIR="$root" PREFIX=/opt/nr
    expect_equal "$(find "$root" ! -type d)" ""
}

test_deb() {
    command -v dpkg-shlibdeps || skip "this is not Debian"
    local package
    make -s -C "$BUILD" deb
    package=$(ls "$BUILD"/nrfilter_"$(nrtool --version | cut -d' ' -f2)"_*.deb)
    dpkg-deb --field "$package" Depends | grep libavcodec
    dpkg-deb --extract "$package" root
    ls root/usr/lib/*/{libnrfilter.{so,so.1,a},pkgconfig/nrfilter.pc} root/usr/include/nrfilter/nrfilter.h \
        root/usr/share/man/man3/libnrfilter.3.gz
    nm -D root/usr/lib/*/libnrfilter.so | grep ' T nr_filter_open'
    ls root/usr/share/man/man1/nrfilter.1.gz root/usr/share/doc/nrfilter/copyright
    expect_main_job root/usr
}

# offered WORD...: the completions of the last word.
offered() {
    COMP_WORDS=("$@")
    COMP_CWORD=$(($# - 1))
    _nrfilter "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_completion() {
    set +euo pipefail
    # shellcheck source=packaging/completion.bash
    . "$SOURCE/packaging/completion.bash"
    expect_equal "$(offered nrfilter --inten)" --intensity
    expect_equal "$(offered nrfilter --style '')" "default natural cinematic"
    expect_equal "$(offered nrfilter --route = c)" "cpu-fast cpu"
    expect_equal "$(offered nrfilter -m syn)" synthetic
    expect_equal "$(offered nrfilter -m builtin : r)" relight
    expect_equal "$(offered nrfilter in)" ""
    expect_equal "$(offered nrtool dig)" digests
    expect_equal "$(offered nrtool -q model '')" "export info list synth"
    expect_equal "$(offered nrtool model synth --b)" --blocks
}

test_configure_names_what_is_missing() {
    mkdir empty
    expect_failure 1 'apt-get install libavformat-dev .*libcjson-dev nettle-dev glslang-tools$' \
        env PKG_CONFIG_LIBDIR=empty PKG_CONFIG_PATH= "$SOURCE/configure" GLSLANG=absent
    grep -F 'absent --version' config.log
    expect_failure 1 'build-essential' "$SOURCE/configure" CC=false
    expect_failure 2 'unknown option' "$SOURCE/configure" --prefx=/usr
    [ ! -e Makefile ] || fail "a failed configure wrote a Makefile"
}

run_tests "$@"
