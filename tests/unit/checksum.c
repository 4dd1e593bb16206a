/* A checksum depends on the bytes, and not on the pieces in which they come. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "media/checksum.h"

static void any_two_pieces_give_the_sum_of_the_whole(void **state)
{
    (void)state;
    static const char bytes[] = "Four blocks of sixteen bytes, and a few more bytes to stand after them.";
    Error error = {0};
    Checksum *checksum = checksum_open(&error);
    assert_non_null(checksum);
    for (size_t size = 0; size < sizeof bytes; size++) {
        char whole[CHECKSUM_HEX_SIZE];
        char pieces[CHECKSUM_HEX_SIZE];
        checksum_add(checksum, bytes, size);
        checksum_finish(checksum, whole);
        for (size_t first = 0; first <= size; first++) {
            checksum_add(checksum, bytes, first);
            checksum_add(checksum, bytes + first, size - first);
            checksum_finish(checksum, pieces);
            assert_string_equal(pieces, whole);
        }
    }
    checksum_close(checksum);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_two_pieces_give_the_sum_of_the_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
