/* The shader route's parts: three shaders, a model's weights, and a plan turned into their launches. */
#ifndef NR_ROUTE_VULKAN_SHADER_SHADER_H
#define NR_ROUTE_VULKAN_SHADER_SHADER_H

#include "route/vulkan/kernels.h"
#include "route/vulkan/shader/parameters.h"

/* The most work in a launch, and in a submission: a fraction of a second on a small integrated GPU. */
#define SUBMISSION_FLOP 16e9

typedef enum { KERNEL_PRODUCT, KERNEL_ATTENTION, KERNEL_POINTWISE, SHADER_KERNEL_COUNT } ShaderKernel;

/* Specialisations of the shaders that differ in speed, not in bytes. tile.glsl explains them. */
typedef struct {
    bool uses_fma, stages_codes;
} ShaderVariant;

typedef struct {
    Gpu *gpu;
    GpuShader *shaders[SHADER_KERNEL_COUNT];
} ShaderDevice;

/* Here and below, the caller zeroes the object first, and closes it after a failed open too. */
bool shader_device_open(ShaderDevice *device, Gpu *gpu, ShaderVariant variant, Error *error);
void shader_device_close(ShaderDevice *device);

/* Weights */

/* One buffer for each block: the tables, its halves as floats, and its matrices as they are. */
typedef struct {
    const Model *model;
    GpuBuffer *blocks;
} ShaderWeights;

bool shader_weights_open(ShaderWeights *weights, Gpu *gpu, const Model *model, Error *error);
void shader_weights_close(ShaderWeights *weights, Gpu *gpu);
size_t shader_weights_size(const Model *model);

/* The word of the block's buffer at which `part` starts. It is a Matrix's `bytes`, or an array of halves. */
int shader_weight_offset(const BlockWeights *block, const void *part);

/* Programs */

typedef struct {
    ShaderKernel kernel;
    const char *name;
    const Step *step;
    struct ShaderParameters parameters;
    GpuRange ranges[BIND_COUNT]; /* without the weights, and without what the launch does not use */
    int groups_x, groups_y;
    double flop;
} ShaderLaunch;

/* The buffers that a step's launches hand on to each other. They hold one band. */
enum { SCRATCH_WIDE, SCRATCH_NARROW, SCRATCH_Y, SCRATCH_RAW_Y, SCRATCH_COUNT };

typedef struct {
    const Plan *plan;
    size_t max_range;
    int max_groups;
    const GpuBuffer *homes[MAX_TENSORS];            /* each tensor lies at the start of its buffer */
    GpuBuffer buffers[SCRATCH_COUNT + MAX_TENSORS]; /* those of size 0 are not in use */
    ShaderLaunch *launches;
    int launch_count;
} ShaderProgram;

/* Borrows the plan and the two buffers. */
bool shader_program_open(ShaderProgram *program, Gpu *gpu, const Plan *plan, const GpuNetwork *ends,
                         Error *error);
void shader_program_close(ShaderProgram *program, Gpu *gpu);

/* The most device memory that a program for this plan takes. */
size_t shader_program_size(const Plan *plan);

/* Sets `launch_count`, raises the scratch buffers' sizes as needed, and fills `launches` unless NULL. */
void shader_program_list_launches(ShaderProgram *program);

void shader_record(const ShaderDevice *device, const ShaderWeights *weights, const ShaderLaunch *launch,
                   GpuCommands *commands);

/* Downloads a tensor. The caller frees the bytes. */
void *shader_read_tensor(const ShaderProgram *program, Gpu *gpu, int tensor, Error *error);

/* Checks. Both fail with STATUS_UNAVAILABLE if a result differs from plain C's. */

/* Runs a small plan and compares all that it writes. */
bool shader_compare(const ShaderDevice *device, const ShaderWeights *weights, const Plan *plan,
                    const Half *features, Error *error);

/* Compares a network of two blocks, on awkward numbers. */
bool shader_self_test(const ShaderDevice *device, Error *error);

#endif
