#include "base/queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct Queue {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t capacity, value_size, first, count;
    bool ended;
    char values[];
};

Queue *queue_open(size_t capacity, size_t value_size, Error *error)
{
    Queue *queue = memory_new(1, sizeof *queue + capacity * value_size, error);
    if (queue) {
        pthread_mutex_init(&queue->mutex, NULL);
        pthread_cond_init(&queue->changed, NULL);
        queue->capacity = capacity;
        queue->value_size = value_size;
    }
    return queue;
}

void queue_close(Queue *queue)
{
    if (!queue)
        return;
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->mutex);
    free(queue);
}

static void announce_and_unlock(Queue *queue)
{
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
}

static char *value_at(Queue *queue, size_t place)
{
    return queue->values + place % queue->capacity * queue->value_size;
}

void queue_end(Queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->ended = true;
    announce_and_unlock(queue);
}

bool queue_push(Queue *queue, const void *value)
{
    pthread_mutex_lock(&queue->mutex);
    while (!queue->ended && queue->count == queue->capacity)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    const bool pushed = !queue->ended;
    if (pushed)
        memcpy(value_at(queue, queue->first + queue->count++), value, queue->value_size);
    announce_and_unlock(queue);
    return pushed;
}

bool queue_pop(Queue *queue, void *value)
{
    pthread_mutex_lock(&queue->mutex);
    while (!queue->ended && !queue->count)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    const bool popped = queue->count > 0;
    if (popped) {
        memcpy(value, value_at(queue, queue->first++), queue->value_size);
        queue->count--;
    }
    announce_and_unlock(queue);
    return popped;
}
