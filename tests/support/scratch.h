/* For cmocka tests that write files, and that expect failures. */
#ifndef NR_TESTS_SUPPORT_SCRATCH_H
#define NR_TESTS_SUPPORT_SCRATCH_H

#include "base/error.h"

/* These make an empty directory the current one, and remove it again. They leave `state` alone. */
int scratch_enter(void **state);
int scratch_leave(void **state);

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

void assert_message(const Error *error, const char *part);

#endif
