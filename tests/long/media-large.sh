#!/bin/bash
# Pictures near the limit of size.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

test_8k_with_16_bits_and_alpha() {
    pass --queue-depth 1 --raw 7680x4320:gbrap16le --frames 1 /dev/zero out.mkv
    expect_equal "$(probe out.mkv v:0 stream=codec_name,width,height,pix_fmt)" 'ffv1 7680 4320 gbrap16le'
}

run_tests "$@"
