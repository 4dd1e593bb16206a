#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "frame/motion.h"
#include "tests/support/scene.h"

enum { WIDTH = 322, HEIGHT = 181 };

/* Of the pixels whose content was in the previous frame, and of those whose content was not. */
typedef struct {
    double kept, within_quarter_pixel, mean_error;
    double kept_of_newcomers;
} Score;

static MotionVector *estimate(const uint8_t *luma, const uint8_t *previous, int width, int height,
                              int threads)
{
    Error error = {0};
    Pool *pool = pool_open(threads, &error);
    MotionSearch *search = motion_open(width, height, &error);
    MotionVector *vectors = memory_new((size_t)width * (size_t)height, sizeof *vectors, &error);
    assert_true(pool && search && vectors);
    motion_estimate(search, pool, luma, previous, vectors);
    motion_close(search);
    pool_close(pool);
    return vectors;
}

static MotionVector *film_and_estimate(Camera now, Camera before, int width, int height, int threads)
{
    Error error = {0};
    const size_t size = (size_t)luma_stride(width) * (size_t)height;
    uint8_t *frames = memory_new(2, size, &error);
    assert_non_null(frames);
    now.noise_seed = 1;
    camera_film(&now, width, height, luma_stride(width), frames);
    camera_film(&before, luma_stride(width), height, luma_stride(width), frames + size);
    MotionVector *vectors = estimate(frames, frames + size, width, height, threads);
    free(frames);
    return vectors;
}

static Score score(Camera now, Camera before)
{
    MotionVector *vectors = film_and_estimate(now, before, WIDTH, HEIGHT, 1);
    Score sums = {0};
    int newcomers = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH;
        const int y = i / WIDTH;
        const MotionVector vector = vectors[i];
        const bool kept = vector.x != MOTION_NO_PAST;
        assert_true(!kept ||
                    (motion_stays_inside(x, vector.x, WIDTH) && motion_stays_inside(y, vector.y, HEIGHT)));
        if (fabs(x + now.x + 0.5 - WIDTH / 2.0) > WIDTH / 2.0 ||
            fabs(y + now.y + 0.5 - HEIGHT / 2.0) > HEIGHT / 2.0) {
            newcomers++;
            sums.kept_of_newcomers += kept;
        } else if (kept) {
            const double error = hypot((double)vector.x / MOTION_STEPS_PER_PIXEL - now.x,
                                       (double)vector.y / MOTION_STEPS_PER_PIXEL - now.y);
            sums.kept++;
            sums.within_quarter_pixel += error <= 0.25;
            sums.mean_error += error;
        }
    }
    free(vectors);
    return (Score){sums.kept / (WIDTH * HEIGHT - newcomers), sums.within_quarter_pixel / sums.kept,
                   sums.mean_error / sums.kept, sums.kept_of_newcomers / fmax(newcomers, 1)};
}

static Score score_pan(Camera before, double x, double y)
{
    Camera now = before;
    now.x = x;
    now.y = y;
    const Score result = score(now, before);
    print_message("pan %6.2f %6.2f, detail %.1f, noise %2.0f: mean error %.3f, %.1f%% within 0.25, %.1f%% "
                  "kept, %.1f%% of newcomers\n",
                  x, y, before.finest, before.noise, result.mean_error, 100 * result.within_quarter_pixel,
                  100 * result.kept, 100 * result.kept_of_newcomers);
    return result;
}

static void pans_are_recovered_to_a_quarter_pixel(void **state)
{
    (void)state;
    const double speeds[][2] = {{0.3, 0}, {-0.5, 0.5}, {1.25, -0.75}, {-2.6, 1.4}, {7.9, 5.35}};
    const double details[] = {1.5, 3, 8};
    for (size_t i = 0; i < COUNT_OF(speeds) * COUNT_OF(details); i++) {
        Camera camera = camera_on((uint32_t)i);
        camera.finest = details[i / COUNT_OF(speeds)];
        const Score result =
            score_pan(camera, speeds[i % COUNT_OF(speeds)][0], speeds[i % COUNT_OF(speeds)][1]);
        assert_true(result.mean_error < 0.2 && result.within_quarter_pixel > 0.9 && result.kept > 0.99);
    }
}

static void the_range_is_an_eighth_of_the_width(void **state)
{
    (void)state;
    const int directions[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}};
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const Score result =
            score_pan(camera_on((uint32_t)i), directions[i][0] * WIDTH / 8.0, directions[i][1] * WIDTH / 8.0);
        assert_true(result.within_quarter_pixel > 0.9 && result.kept > 0.97 &&
                    result.kept_of_newcomers < 0.01);
    }
}

static void noisy_video_keeps_its_past(void **state)
{
    (void)state;
    Camera camera = camera_on(1);
    camera.noise = 25;
    const Score still = score_pan(camera, 0, 0);
    const Score moving = score_pan(camera, 5.4, -2.2);
    assert_true(still.kept > 0.99 && still.mean_error < 0.5);
    assert_true(moving.kept > 0.99 && moving.mean_error < 0.5);
    camera.gain = 0;
    camera.lift = 128;
    const Score flat = score_pan(camera, 0, 0);
    assert_true(flat.kept > 0.99 && flat.mean_error < 2);
}

static void a_fade_does_not_move_anything(void **state)
{
    (void)state;
    Camera dimmer = camera_on(1);
    dimmer.gain = 0.97;
    const Score result = score(dimmer, camera_on(1));
    assert_true(result.kept > 0.99 && result.mean_error < 0.25);
}

static void another_scene_has_little_past(void **state)
{
    (void)state;
    const Score result = score(camera_on(2), camera_on(1));
    print_message("%.1f%% kept\n", 100 * result.kept);
    assert_true(result.kept < 0.4);
}

/* The two frames differ in their rows' padding. */
static void equal_frames_of_any_size_stand_still(void **state)
{
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 3}, {7, 5}, {1, 300}, {8191, 2}, {65, 33}, {WIDTH, HEIGHT}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        MotionVector *vectors = film_and_estimate(camera_on(1), camera_on(1), sizes[i][0], sizes[i][1], 1);
        for (int k = 0; k < sizes[i][0] * sizes[i][1]; k++)
            assert_true(vectors[k].x == 0 && vectors[k].y == 0);
        free(vectors);
    }
}

static void threads_change_nothing(void **state)
{
    (void)state;
    MotionVector *alone = film_and_estimate(camera_on(1), camera_on(2), WIDTH, HEIGHT, 1);
    MotionVector *shared = film_and_estimate(camera_on(1), camera_on(2), WIDTH, HEIGHT, 5);
    assert_memory_equal(alone, shared, sizeof *alone * WIDTH * HEIGHT);
    free(alone);
    free(shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pans_are_recovered_to_a_quarter_pixel),
        cmocka_unit_test(the_range_is_an_eighth_of_the_width),
        cmocka_unit_test(noisy_video_keeps_its_past),
        cmocka_unit_test(a_fade_does_not_move_anything),
        cmocka_unit_test(another_scene_has_little_past),
        cmocka_unit_test(equal_frames_of_any_size_stand_still),
        cmocka_unit_test(threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
