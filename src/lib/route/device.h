/* The CPU threads and the GPU that routes run on. Any number of models and filters may share one. */
#ifndef NR_ROUTE_DEVICE_H
#define NR_ROUTE_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/log.h"
#include "base/pool.h"

enum { ANY_DEVICE = -1 };

typedef struct NrDevice {
    int gpu_index; /* as nrtool devices counts them, or ANY_DEVICE */
    Pool *pool;
    Log log;

    /*
     * The pool and a GPU's blocking copies serve one caller at a time. So where threads share a device, each
     * holds this while it opens, runs or closes anything on it. Waiting for a frame needs no lock.
     */
    pthread_mutex_t lock;

    atomic_int owners;
    struct GpuShare *gpus;         /* NULL while no GPU route is open */
    struct KeptRoute *kept_routes; /* see device_take_route */
} Device;

/* Starts the threads, as pool_open counts them. A GPU is opened by the first route that uses it. */
Device *device_open(int gpu_index, int threads, const Log *log, Error *error);

/* Adds an owner. Each owner calls device_close, and the last one frees the device. */
Device *device_retain(Device *device);
void device_close(Device *device);

#endif
