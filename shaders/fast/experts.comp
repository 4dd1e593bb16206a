// z = Q(act(x * w1) * w2), for the expert that a workgroup's x picks.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES STREAM_PIECES
#include "fast/common.glsl"
#include "fast/stream.glsl"

// An expert reads all the channels and gives 32, or reads a slice of 64 and gives 64.
const int SLICE_CELLS = 4;
layout(constant_id = ID_SLICED) const bool IS_SLICED = false;
const int Z_CELLS = IS_SLICED ? SLICE_CELLS : HEAD_CELLS;

void main()
{
    const Tokens tokens = next_tokens();
    const int expert = int(gl_WorkGroupID.x);
    Sum z[SLICE_CELLS];
    FOR(c, Z_CELLS) z[c] = zero_sum();
    [[dont_unroll]] for (int first = 0; first < job.hidden_cells; first += CELLS) {
        FOR(c, CELLS) sums[c] = zero_sum();
        stream_product(tokens, IS_SLICED ? expert * SLICE_CELLS : 0, IS_SLICED ? SLICE_CELLS : job.source_cells,
                       job.w1, expert * job.hidden_cells + first);
        FOR(k, CELLS) {
            const Factor hidden = as_factor(activated(end_sum(sums[k])));
            FOR(c, Z_CELLS)
                add_product(z[c], hidden, weights_place(job.w2, job.hidden_cells, first + k, expert * Z_CELLS + c));
        }
    }
    FOR(c, Z_CELLS) store_result(quantized(end_sum(z[c])), tokens, expert * Z_CELLS + c);
}
