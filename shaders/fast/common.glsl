// What every fast kernel starts with. Each is compiled once with matrix.glsl and once with half.glsl, which give
// the same few operations on tiles.
//
// A team of threads works on some bands of tokens. A tile holds 16 channels of all those tokens, in registers.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_spirv_intrinsics : require

#include "route/vulkan/fast/parameters.h"

layout(local_size_x_id = ID_GROUP_THREADS) in;
layout(constant_id = ID_TEAM_THREADS) const int TEAM_THREADS = 32;
layout(constant_id = ID_BANDS) const int BANDS = 1;
layout(constant_id = ID_CELLS) const int CELLS = 2;   // the kernel's width, in tiles
layout(constant_id = ID_UNROLL) const int UNROLL = 1; // turns of its main loop that are laid end to end
layout(constant_id = ID_M) const int BAND_TOKENS = 16;

const int MAX_BANDS = 4, WINDOW_TOKENS = 64, HEAD_CELLS = 2;
const int TEAMS = int(gl_WorkGroupSize.x) / TEAM_THREADS;
const int TEAM_TOKENS = BANDS * BAND_TOKENS;
const int WINDOW_TEAMS = (WINDOW_TOKENS + TEAM_TOKENS - 1) / TEAM_TOKENS;
const int GROUP_WINDOWS = (TEAMS + WINDOW_TEAMS - 1) / WINDOW_TEAMS;

layout(push_constant) uniform Push { FastParameters job; };
layout(binding = FAST_WEIGHTS) restrict readonly buffer Weights { uvec4 weights[]; };
layout(binding = FAST_SOURCE) restrict readonly buffer Source { uvec4 source[]; };
layout(binding = FAST_SKIP) restrict readonly buffer Skip { uvec4 skip[]; };
layout(binding = FAST_RESULT) restrict buffer Result { uvec4 result[]; };
layout(binding = FAST_EXTRA) restrict buffer Extra { uvec4 extra[]; };

// The stage is the workgroup's shared memory. It holds a row for each token of its windows, or the cells of
// weights that stream.glsl is at. Each kernel says how much of it it needs. An odd stride spreads rows over banks.
const int WINDOW_PIECES = GROUP_WINDOWS * WINDOW_TOKENS * STAGE_ROW_PIECES;
const int STREAM_STRIDE = 2 * UNROLL + 1, STREAM_PIECES = CELLS * CELL_SIDE * STREAM_STRIDE;
shared uvec4 stage[STAGE_PIECES];

#define FOR(index, count) [[unroll]] for (int index = 0; index < (count); index++)

// For the inner loop of a product, whose `index` must not pick registers. A software device takes minutes to
// compile those unrolled, so there they start from a zero that the compiler cannot see.
layout(constant_id = ID_KEEPS_LOOPS) const bool KEEPS_LOOPS = false;
#define INNER_FOR(index, count) [[unroll]] for (int index = KEEPS_LOOPS ? job.zero : 0; index < (count); index++)

bool has(int flag)
{
    return (job.flags & flag) != 0;
}

// SPIR-V's DenormPreserve for 16 bits: Intel otherwise flushes the squares of small numbers to zero.
spirv_execution_mode(capabilities = [4464], 4459, 16);

// Each band's token, as patch * 16 + its place in the patch. One that is outside the tensor reads token 0.
struct Tokens {
    int index[MAX_BANDS];
    bool is_inside[MAX_BANDS];
};

// Where a token's 16 channels are, in a tensor that is `cells` wide.
int cell_place(int token, int cell, int cells)
{
    return ((token >> 4) * cells + cell) * CELL_PIECES + (token & 15) * 2;
}

#include "fast/numbers.glsl"
#ifdef SUM_TYPE
#include "fast/matrix.glsl"
#else
#include "fast/half.glsl"
#endif
#include "fast/tiles.glsl"
