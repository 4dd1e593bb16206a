/*
 * Linked with --wrap, so that one step of the CPU routes goes slightly wrong: the one that $PLANTED_FAULT
 * names. The checking tools must then name that step.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "frame/motion.h"
#include "frame/setup.h"
#include "route/cpu/steps.h"
#include "route/route.h"

#define WRAP(name)                                         \
    __typeof__(name) real_##name __asm__("__real_" #name); \
    __typeof__(name) faulty_##name __asm__("__wrap_" #name)

WRAP(setup_init);
WRAP(setup_network);
WRAP(motion_estimate);
WRAP(cpu_kernels_init);
WRAP(cpu_step);
WRAP(network_run);
WRAP(device_take_route);

static bool is_planted(const char *fault)
{
    const char *chosen = getenv("PLANTED_FAULT");
    return chosen && !strcmp(chosen, fault);
}

bool faulty_setup_init(Setup *setup, const PictureFormat *format, const Look *look, Signal signal,
                       Error *error)
{
    const bool ok = real_setup_init(setup, format, look, signal, error);
    if (ok && is_planted("colour"))
        setup->zero_codes[1] += 0.5F;
    return ok;
}

void faulty_setup_network(Setup *setup, int field_width, int field_height, const Look *look, Half blend_scale)
{
    real_setup_network(setup, field_width, field_height, look, blend_scale);
    if (is_planted("composition"))
        setup->grade.blend_scale *= 0.9F;
    if (is_planted("grade"))
        setup->grade.intensity *= 0.5F;
}

void faulty_motion_estimate(MotionSearch *search, Pool *pool, const uint8_t *luma,
                            const uint8_t *previous_luma, MotionVector *vectors)
{
    real_motion_estimate(search, pool, luma, previous_luma, vectors);
    if (is_planted("motion"))
        vectors[0] = (MotionVector){5 * MOTION_STEPS_PER_PIXEL, 0};
}

static CpuKernels sound_kernels(void)
{
    CpuKernels kernels;
    real_cpu_kernels_init(&kernels, cpu_level());
    return kernels;
}

/* Halves or doubles one token's value. */
static void spoil(HalfRow *row)
{
    row->lane[9] ^= 0x400;
}

static void faulty_multiply_halves(HalfRow *sums, int columns, const HalfRow *a, int length,
                                   const Half *weights)
{
    sound_kernels().multiply_halves(sums, columns, a, length, weights);
    spoil(sums);
}

static void faulty_activate(CodeRow *codes, const HalfRow *rows, int count)
{
    sound_kernels().activate(codes, rows, count);
    codes->lane[9] ^= 8;
}

static void faulty_unit(HalfRow rows[HEAD_CHANNELS])
{
    sound_kernels().unit(rows);
    spoil(rows);
}

static void faulty_exp_window(HalfRow rows[WINDOW_TOKENS])
{
    sound_kernels().exp_window(rows);
    spoil(rows);
}

void faulty_cpu_kernels_init(CpuKernels *kernels, CpuLevel level)
{
    real_cpu_kernels_init(kernels, level);
    if (is_planted("adapter"))
        kernels->multiply_halves = faulty_multiply_halves;
    if (is_planted("feed-forward"))
        kernels->activate = faulty_activate;
    if (is_planted("scores"))
        kernels->unit = faulty_unit;
    if (is_planted("softmax"))
        kernels->exp_window = faulty_exp_window;
}

/* "projection-C": in the shifted or global blocks of C channels, while they have their own last scale. */
void faulty_cpu_step(const CpuEngine *engine, const Step *step, const StepTensors *tensors)
{
    real_cpu_step(engine, step, tensors);
    if (step->origin_y == 0 && step->kind != STEP_GLOBAL_BLOCK)
        return;
    char name[32];
    snprintf(name, sizeof name, "projection-%d", step->weights->channels);
    const float scale = half_to_float(step->weights->attn_scale[0]);
    if (is_planted(name) && scale != 0 && scale != 1 && tensors->out)
        tensors->out[0] ^= 1;
}

bool faulty_network_run(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                        Error *error)
{
    static atomic_int runs;
    const bool ok = real_network_run(network, features, head, observer, error);
    if (is_planted("fourth-run") && ++runs == 4)
        head[0] ^= 1;
    return ok;
}

/* No fault: the reference route then acts as an RTX 50 card does, which is passed over where bytes must be
 * exact. */
Route *faulty_device_take_route(Device *device, const RouteRequest *request, Model *model, Error *error)
{
    RouteRequest changed = *request;
    if (is_planted("blackwell") && !request->needs_arithmetic) {
        changed.needs_arithmetic = true;
        changed.arithmetic = ARITHMETIC_BLACKWELL;
    }
    return real_device_take_route(device, &changed, model, error);
}
