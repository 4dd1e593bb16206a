#!/bin/bash
# Seeks in real clips, one of which decodes to garbage after a plain seek.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

test_real_clips() {
    local clips=/usr/lib/python3/dist-packages/imageio/resources/images
    [ -d $clips ] || skip "needs Debian's python3-imageio"
    media-probe seek $clips/cockatoo.mp4 67
    media-probe seek $clips/realshort.mp4 5
}

run_tests "$@"
