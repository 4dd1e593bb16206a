#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/queue.h"

enum { VALUES = 5000 };

static void *count_up(void *queue)
{
    for (int value = 0; value < VALUES && queue_push(queue, &value); value++)
        continue;
    queue_end(queue);
    return NULL;
}

/* Takes `wanted` values at most, ends the queue, and returns how many were left in it. */
static int take(size_t capacity, int wanted)
{
    Error error = {0};
    Queue *queue = queue_open(capacity, sizeof(int), &error);
    assert_non_null(queue);
    pthread_t thread = 0;
    assert_int_equal(pthread_create(&thread, NULL, count_up, queue), 0);
    int value = 0;
    for (int taken = 0; taken < wanted; taken++) {
        assert_true(queue_pop(queue, &value));
        assert_int_equal(value, taken);
    }
    queue_end(queue);
    pthread_join(thread, NULL);
    assert_false(queue_push(queue, &value));
    int left = 0;
    while (queue_pop(queue, &value))
        assert_int_equal(value, wanted + left++);
    queue_close(queue);
    return left;
}

static void every_value_arrives_in_order(void **state)
{
    (void)state;
    assert_int_equal(take(1, VALUES), 0);
    assert_int_equal(take(7, VALUES), 0);
}

static void an_early_end_frees_the_producer_and_loses_nothing(void **state)
{
    (void)state;
    assert_in_range(take(3, 100), 0, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_value_arrives_in_order),
                                       cmocka_unit_test(an_early_end_frees_the_producer_and_loses_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
