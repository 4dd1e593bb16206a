/* A real runner around a network that costs nothing: its head is whatever the test says. For cmocka tests. */
#ifndef NR_TESTS_SUPPORT_RIG_H
#define NR_TESTS_SUPPORT_RIG_H

#include "route/runner_backend.h"
#include "route/vulkan/kernels.h"

#define RIG_BLEND_SCALE 0.75

typedef struct {
    RouteTraits traits;
    Model models[SIGNAL_COUNT];
    GpuKernels kernels;
    GpuRoute gpu_route;
    Device *device;
    Route routes[SIGNAL_COUNT];
    Runner *runner;
    int network_runs; /* on the host */
    Half *head; /* [field][OUTPUT_LANES] for every pass, at first zero. A GPU needs rig_send_head after a
                   change */
    size_t head_bytes;
} Rig;

typedef struct {
    int count;
    Look looks[MAX_PASSES];
    Signal signals[MAX_PASSES];
} RigPasses;

/* On the host if `gpu` is NULL. */
Rig *rig_open(Gpu *gpu, const PictureFormat *format, const Look *look, int slot_count);
Rig *rig_open_for(Signal signal, Gpu *gpu, const PictureFormat *format, const Look *look, int slot_count);
Rig *rig_open_passes(Gpu *gpu, const PictureFormat *format, const RigPasses *passes, int slot_count);
void rig_close(Rig *rig);
void rig_send_head(Rig *rig);

/* Submits slot 0 and waits for it. */
void rig_run(Rig *rig, int64_t index, bool reset);

/* Floats are handled as their bits. */
uint32_t get_sample(const PictureFormat *format, const Picture *picture, int plane, int x, int y);
void set_sample(const PictureFormat *format, const Picture *picture, int plane, int x, int y, uint32_t value);
void assert_pictures_equal(const PictureFormat *format, const Picture *a, const Picture *b);

#endif
