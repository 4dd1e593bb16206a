#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/pool.h"

enum { THREADS = 4, MAX_ITEMS = 50, ROUNDS = 500 };

typedef struct {
    int by_item[MAX_ITEMS], by_worker[THREADS];
} Tally;

static void count(void *context, size_t item, int worker)
{
    Tally *tally = context;
    tally->by_item[item]++;
    tally->by_worker[worker]++;
}

static void every_item_runs_once(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const int items = round % MAX_ITEMS;
        Tally tally = {0};
        pool_run(*state, (size_t)items, count, &tally);
        for (int i = 0; i < MAX_ITEMS; i++)
            assert_int_equal(tally.by_item[i], i < items);
        int total = 0;
        for (int i = 0; i < THREADS; i++)
            total += tally.by_worker[i];
        assert_int_equal(total, items);
    }
}

typedef struct {
    pthread_barrier_t barrier;
    int blocks_interrupt[THREADS];
} Meeting;

static void meet(void *context, size_t item, int worker)
{
    Meeting *meeting = context;
    sigset_t mask;
    pthread_barrier_wait(&meeting->barrier);
    usleep(worker ? 2000 * (unsigned)item : 0); /* long enough for the caller to fall asleep */
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    meeting->blocks_interrupt[worker] = sigismember(&mask, SIGINT);
}

static void sleeping_workers_all_join_and_take_no_signals(void **state)
{
    Meeting meeting = {0};
    pthread_barrier_init(&meeting.barrier, NULL, THREADS);
    usleep(20000);
    pool_run(*state, THREADS, meet, &meeting);
    pthread_barrier_destroy(&meeting.barrier);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(meeting.blocks_interrupt[i], i > 0);
}

static void default_size_follows_the_affinity_mask(void **state)
{
    (void)state;
    cpu_set_t all;
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    Error error = {0};
    Pool *pool = pool_open(0, &error);
    sched_setaffinity(0, sizeof all, &all);
    assert_int_equal(pool_size(pool), 1);
    pool_close(pool);
}

static int open_pool(void **state)
{
    Error error = {0};
    *state = pool_open(THREADS, &error);
    return !*state;
}

static int close_pool(void **state)
{
    pool_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_runs_once),
        cmocka_unit_test(sleeping_workers_all_join_and_take_no_signals),
        cmocka_unit_test(default_size_follows_the_affinity_mask),
    };
    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
