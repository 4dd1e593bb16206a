#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/memory.h"

/* Loops follow each other closely, and waking a thread takes longer than the gap between two. */
static const double spin_seconds = 1e-3;

typedef struct {
    _Alignas(64) atomic_size_t next; /* with `end`, what is left of its share of the items */
    size_t end;
    Pool *pool;
    pthread_t thread;
    int index;
    unsigned finished; /* the last round in which it ran out of items */
} PoolThread;

/*
 * A worker counts itself `busy` before it looks at `round`, and the caller ends the round before it waits
 * for `busy` to fall. So nobody reads a loop that is being replaced, and nobody waits for a late waker.
 */
struct Pool {
    PoolTask *task;
    void *context;
    atomic_uint round; /* odd while a loop may be joined */
    atomic_int busy, sleepers;
    atomic_bool closing;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    int size;
    PoolThread *workers; /* the first is the caller */
};

typedef bool Condition(const PoolThread *worker);

static bool is_called(const PoolThread *worker)
{
    const unsigned round = worker->pool->round;
    return (round % 2 && round != worker->finished) || worker->pool->closing;
}

static bool is_alone(const PoolThread *worker)
{
    return worker->pool->busy == 0;
}

static void wait_until(Condition *condition, const PoolThread *worker)
{
    Pool *pool = worker->pool;
    const double deadline = clock_seconds() + spin_seconds;
    do {
        if (condition(worker))
            return;
        sched_yield();
    } while (clock_seconds() < deadline);

    pthread_mutex_lock(&pool->mutex);
    pool->sleepers++;
    while (!condition(worker))
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->mutex);
}

static void wake_sleepers(Pool *pool)
{
    if (pool->sleepers == 0)
        return;
    pthread_mutex_lock(&pool->mutex);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
}

/* Its own share first: from loop to loop that tends to be the same data, which is still in its cache. */
static void claim_items(Pool *pool, int worker)
{
    for (int i = 0; i < pool->size; i++) {
        PoolThread *owner = &pool->workers[(worker + i) % pool->size];
        while (owner->next < owner->end) {
            const size_t item = owner->next++;
            if (item < owner->end)
                pool->task(pool->context, item, worker);
        }
    }
}

static void *work(void *argument)
{
    PoolThread *worker = argument;
    Pool *pool = worker->pool;
    while (!pool->closing) {
        pool->busy++;
        worker->finished = pool->round;
        if (worker->finished % 2)
            claim_items(pool, worker->index);
        if (--pool->busy == 0 && pool->round % 2 == 0)
            wake_sleepers(pool);
        wait_until(is_called, worker);
    }
    return NULL;
}

/* Workers inherit a full signal mask, so that handlers run on the program's own threads. */
static bool start_workers(Pool *pool, int threads, Error *error)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = 0;
    while (pool->size < threads && !failure) {
        PoolThread *worker = &pool->workers[pool->size];
        *worker = (PoolThread){.pool = pool, .index = pool->size};
        failure = pthread_create(&worker->thread, NULL, work, worker);
        pool->size += !failure;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return !failure || FAIL(error, "cannot start %d threads: %s", threads, strerror(failure));
}

Pool *pool_open(int threads, Error *error)
{
    Pool *pool = memory_new(1, sizeof *pool, error);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->size = 1;
    threads = threads > 0 ? threads : usable_cpus();
    pool->workers = memory_new((size_t)threads, sizeof *pool->workers, error);
    if (!pool->workers || !start_workers(pool, threads, error)) {
        pool_close(pool);
        return NULL;
    }
    pool->workers[0].pool = pool;
    return pool;
}

void pool_close(Pool *pool)
{
    if (!pool)
        return;
    pool->closing = true;
    wake_sleepers(pool);
    for (int i = 1; i < pool->size; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->mutex);
    free(pool->workers);
    free(pool);
}

int pool_size(const Pool *pool)
{
    return pool->size;
}

void pool_run(Pool *pool, size_t items, PoolTask *task, void *context)
{
    pool->task = task;
    pool->context = context;
    const size_t size = (size_t)pool->size;
    for (size_t i = 0; i < size; i++) {
        atomic_store_explicit(&pool->workers[i].next, items * i / size, memory_order_relaxed);
        pool->workers[i].end = items * (i + 1) / size;
    }
    pool->round++;
    wake_sleepers(pool);
    claim_items(pool, 0);
    pool->round++;
    wait_until(is_alone, &pool->workers[0]);
}
