// source * w1, with a residual or the activation. A workgroup's x picks the columns.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES STREAM_PIECES
#include "fast/common.glsl"
#include "fast/stream.glsl"

void main()
{
    const Tokens tokens = next_tokens();
    const int column = int(gl_WorkGroupID.x) * CELLS;
    FOR(c, CELLS) sums[c] = zero_sum();
    if (has(WITH_RESIDUAL))
        FOR(c, CELLS) sums[c] = residual_sum(skip_tile(tokens, column + c), job.ffn_scale, column + c);
    stream_product(tokens, 0, job.source_cells, job.w1, column);
    FOR(c, CELLS) {
        const Tile raw = end_sum(sums[c]);
        if (has(WITH_ACTIVATION))
            store_result(activated(raw), tokens, column + c);
        else if (has(WITH_CODES))
            store_result(quantized(raw), tokens, column + c);
        if (has(WITH_RAW_RESULT))
            store_raw(raw, tokens, column + c);
    }
}
