/* A report's room for pictures. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "check/regress/summary.h"

enum { CASES = 500, MEBIBYTE = 1 << 20 };

static void many_passes_leave_the_failures_their_pictures(void **state)
{
    (void)state;
    Summary summary = {.suite = "suite.json"};
    Error error = {0};
    int pictured[2] = {0};
    for (int i = 0; i < CASES; i++) {
        const bool fails = i >= CASES - 100;
        CaseResult *outcome = summary_add(&summary, "set", "video", &error);
        assert_non_null(outcome);
        outcome->views[VIEW_RESULT] = (PngFile){memory_new_sparse(MEBIBYTE, &error), MEBIBYTE};
        if (fails)
            case_result_blame(outcome, CAUSE_RESULT, "wrong");
        summary_count(&summary, outcome);
        pictured[fails] += outcome->views[VIEW_RESULT].bytes != NULL;
        assert_int_equal(outcome->lost_views, outcome->views[VIEW_RESULT].bytes == NULL);
    }
    assert_int_equal(summary.failures, 100);
    assert_int_equal(pictured[false], 4);
    assert_int_equal(pictured[true], 16);
    summary_clear(&summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(many_passes_leave_the_failures_their_pictures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
