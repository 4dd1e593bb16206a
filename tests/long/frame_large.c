/*
 * The widest picture, and tall enough that its history passes the least binding range that Vulkan
 * promises.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tests/support/gpu.h"
#include "tests/support/trial.h"

static void the_widest_picture_gives_equal_bits(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const PictureFormat format = trial_video_format(MAX_PICTURE_SIDE, 2101);
    Look look = look_defaults();
    look.history = HISTORY_GIVEN;
    trial_compare(gpu, &format, &look, 2, 2);
    gpu_close(gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_widest_picture_gives_equal_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
