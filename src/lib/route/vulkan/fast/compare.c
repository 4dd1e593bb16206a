/* Holds the fast kernels to the reference route's steps, within a tolerance. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "route/reference/steps.h"
#include "route/synthetic.h"
#include "route/vulkan/fast/fast.h"

typedef struct {
    Gpu *gpu;
    Pool *pool;
    const Log *log;
    Plan plan;
    GpuNetwork ends;
    FastWeights weights;
    FastProgram program;
} FastCheck;

static bool run_kernels(const FastCheck *check, Error *error)
{
    GpuCommands *commands = gpu_commands_begin(check->gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return false;
    for (int launch = 0; launch < check->program.launch_count; launch++) {
        fast_record(&check->program, &check->weights, launch, commands);
        gpu_barrier(commands);
    }
    const bool ok = gpu_commands_end(commands, error) && gpu_run(commands, error);
    gpu_commands_close(commands);
    return ok;
}

/* Where the kernels keep the element that is at `place` in [y][x][channel]. */
static size_t place_in_patches(const Tensor *tensor, size_t place)
{
    const size_t channels = (size_t)tensor->channels;
    const size_t width = (size_t)tensor->size.width;
    const size_t channel = place % channels;
    const size_t x = place / channels % width;
    const size_t y = place / channels / width;
    const size_t patch = y / PATCH_SIDE * (width / PATCH_SIDE) + x / PATCH_SIDE;
    const size_t token = y % PATCH_SIDE * PATCH_SIDE + x % PATCH_SIDE;
    return (patch * (channels / CELL_SIDE) + channel / CELL_SIDE) * CELL_HALVES + token * CELL_SIDE +
           channel % CELL_SIDE;
}

/* Also replaces `plain` by what was found, so that the next step starts from the same numbers on both sides.
 */
static double take_over(const Tensor *tensor, bool is_in_patches, const Half *found, void *plain)
{
    double signal = 0;
    double noise = 0;
    for (size_t place = 0; place < size_area(tensor->size) * (size_t)tensor->channels; place++) {
        const Half value = found[is_in_patches ? place_in_patches(tensor, place) : place];
        const double got = half_to_float(value);
        double wanted = 0;
        if (tensor->element == ELEMENT_E4M3) {
            E4m3 *code = (E4m3 *)plain + place;
            wanted = half_to_float(e4m3_to_half(*code));
            *code = quantize(value);
            if (half_to_float(e4m3_to_half(*code)) != got)
                return INFINITY; /* a compiler has simplified the rounding away */
        } else {
            wanted = half_to_float(((Half *)plain)[place]);
            ((Half *)plain)[place] = value;
        }
        signal += wanted * wanted;
        noise += (got - wanted) * (got - wanted);
    }
    return noise == 0 ? 0 : sqrt(noise / signal);
}

static bool compare_tensor(const FastCheck *check, const Step *step, int index, void *plain, Error *error)
{
    const GpuRange range = index == NO_TENSOR ? (GpuRange){0} : fast_slot_range(&check->program, index);
    if (!range.size)
        return true; /* it never leaves its kernel */
    Half *found = memory_new(range.size, 1, error);
    const bool ok = found && gpu_download(check->gpu, range, found, error);
    const double difference =
        ok ? take_over(&check->plan.tensors[index], index != check->plan.head, found, plain) : 0;
    free(found);
    char label[48];
    step_describe(&check->plan, step, label, sizeof label);
    log_print(check->log, LOG_DETAIL, "%s differs from plain C by %.2f%%", label, 100 * difference);
    return ok && (difference <= FAST_TOLERANCE ||
                  FAIL_WITH(error, STATUS_UNAVAILABLE, "'%s' differs from plain C by %.0f%%", label,
                            100 * difference));
}

static bool compare_step(void *context, const Step *step, const StepTensors *tensors, Error *error)
{
    const FastCheck *check = context;
    return reference_step(check->pool, ARITHMETIC_ADA, step, tensors, error) &&
           compare_tensor(check, step, step->out_raw, tensors->out_raw, error) &&
           compare_tensor(check, step, step->out, tensors->out, error);
}

static bool run_both(FastCheck *check, FastDevice *device, const Model *model, Error *error)
{
    const Plan *plan = &check->plan;
    Half *features = synthetic_features_new(&plan->geometry, 1, error);
    Half *head = features ? memory_new(tensor_bytes(&plan->tensors[plan->head]), 1, error) : NULL;
    HostPlan *host = head ? host_plan_open(plan, compare_step, check, error) : NULL;
    fast_list_launches(&check->program, plan, &device->style);
    const bool ok = host && gpu_network_open_ends(&check->ends, check->gpu, plan, error) &&
                    fast_weights_open(&check->weights, device, model, plan, error) &&
                    fast_program_open(&check->program, device, fast_program_place(&check->program, true),
                                      &check->ends, error) &&
                    gpu_upload(check->gpu, gpu_whole(&check->ends.features), features, error) &&
                    run_kernels(check, error) && host_plan_run(host, features, head, NULL, error);
    host_plan_close(host);
    free(head);
    free(features);
    return ok;
}

bool fast_compare(FastDevice *device, const Model *model, const Geometry *geometry, const Log *log,
                  Error *error)
{
    FastCheck *check = memory_new(1, sizeof *check, error);
    if (!check)
        return false;
    check->gpu = device->gpu;
    check->pool = device->pool;
    check->log = log;
    plan_build(&check->plan, model, geometry, PLAN_HEAD_ONLY);
    const bool ok = run_both(check, device, model, error);
    fast_program_close(&check->program, check->gpu);
    fast_weights_close(&check->weights, check->gpu);
    gpu_network_close_ends(&check->ends, check->gpu);
    free(check);
    return ok;
}
