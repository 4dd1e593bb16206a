/* What the host tells the network's shaders. This file is both C and GLSL. */
#ifndef NR_ROUTE_VULKAN_SHADER_PARAMETERS_H
#define NR_ROUTE_VULKAN_SHADER_PARAMETERS_H

#ifdef GL_core_profile
#define SHADER_CONSTANT(name, value) const int name = value;
#else
#define SHADER_CONSTANT(name, value) enum { name = (value) };
#endif

/* Every device allows a workgroup of this size, and the shared memory for a tile of this size. */
SHADER_CONSTANT(GROUP_THREADS, 128)
SHADER_CONSTANT(TILE_ROWS, 64)
SHADER_CONSTANT(TILE_COLUMNS, 32)

SHADER_CONSTANT(BIND_WEIGHTS, 0)
SHADER_CONSTANT(BIND_INPUT, 1)
SHADER_CONSTANT(BIND_RESIDUAL, 2)
SHADER_CONSTANT(BIND_CODES, 3)
SHADER_CONSTANT(BIND_HALVES, 4)
SHADER_CONSTANT(BIND_COUNT, 5)

/*
 * A block's weights start with two tables of floats, since drivers differ in their divisions and roots: rcp
 * of the 1024 halves in [1, 2), and rsqrt of the 2048 in [1, 4).
 */
SHADER_CONSTANT(RCP_TABLE, 0)
SHADER_CONSTANT(RSQRT_TABLE, 1024)
SHADER_CONSTANT(TABLE_WORDS, 3072)

/* What product.comp makes of its sums. */
SHADER_CONSTANT(PRODUCT_PLAIN, 0)
SHADER_CONSTANT(PRODUCT_ACTIVATE, 1)
SHADER_CONSTANT(PRODUCT_WINDOW_HEADS, 2)
SHADER_CONSTANT(PRODUCT_GLOBAL_HEADS, 3)

SHADER_CONSTANT(ATTENTION_WINDOW, 0)
SHADER_CONSTANT(ATTENTION_GLOBAL, 1)

SHADER_CONSTANT(POINTWISE_DOT16, 0)
SHADER_CONSTANT(POINTWISE_POOL, 1)
SHADER_CONSTANT(POINTWISE_MERGE, 2)
SHADER_CONSTANT(POINTWISE_POST_MERGE, 3)

/* Tensors are bound from the first row of a band, and sizes are the band's. Weights are counted in words. */
struct ShaderParameters {
    float one; /* 1. A compiler cannot know that, so it cannot simplify (x + c * one) - c, which rounds x */
    int mode;
    int first_group; /* is added to the workgroup's y */
    int width, height, channels;
    int input_width, input_height, input_channels;
    int origin_x, origin_y;
    int residual_bytes; /* for each element; 0 if there is no residual */
    int writes_codes, writes_halves;
    int matrix, matrix_rows, matrix_columns, part;
    int residual_scale;
    int extra; /* the temperatures, the prior or up_scale */
};

#endif
