#!/bin/bash
# The library gives the program's bytes. tests/long/library-layouts.sh has every layout.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"
# shellcheck source=tests/support/library.sh
. "$SOURCE/tests/support/library.sh"

test_a_narrow_hdr_picture_in_p010() {
    skip_if_sanitized
    SIZE=18x6
    expect_as_program p010le $P010,10,0,0,0,0,16 --in-transfer smpte2084
}

test_a_host_s_locale_changes_nothing() {
    [ -e /usr/share/i18n/locales/de_DE ] || skip "there are no locale sources (Debian package: locales)"
    localedef -i de_DE -f ISO-8859-1 ./de_DE
    expect_equal "$(LOCPATH=$PWD LC_ALL=de_DE locale decimal_point)" ,
    make_raw yuv420p
    LOCPATH=$PWD LC_ALL=de_DE library $YUV420,8 intensity 0.0 <in.raw >out.raw
    cmp out.raw in.raw
}

# Without a network the filter has no room for vectors.
test_given_motion_with_intensity_0() {
    make_raw gray
    { printf 'PIEH\x24\0\0\0\x14\0\0\0' && head -c $((36 * 20 * 8)) /dev/zero; } >0.flo
    plain --raw $SIZE:gray --motion-in %d.flo in.raw - | cmp - in.raw
}

run_tests "$@"
