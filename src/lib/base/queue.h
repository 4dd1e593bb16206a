/* A bounded queue of equal-sized values between threads. */
#ifndef NR_BASE_QUEUE_H
#define NR_BASE_QUEUE_H

#include <stddef.h>

#include "base/error.h"

typedef struct Queue Queue;

Queue *queue_open(size_t capacity, size_t value_size, Error *error);
void queue_close(Queue *queue);

/* Either side may end the queue, at any time and more than once. */
void queue_end(Queue *queue);

/* Waits for room. False once the queue has ended: the value stays the caller's. */
bool queue_push(Queue *queue, const void *value);

/* Waits for a value. False once the queue has ended and is empty. */
bool queue_pop(Queue *queue, void *value);

#endif
