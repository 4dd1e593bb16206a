// q, k and v of the head that a workgroup's x picks, and then its attention in a window. For the ViT, whose
// attention needs every token's keys, they are the result. CELLS is 6.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES (WINDOW_PIECES > STREAM_PIECES ? WINDOW_PIECES : STREAM_PIECES)
#include "fast/common.glsl"
#include "fast/attention.glsl"
#include "fast/stream.glsl"

void main()
{
    const int head = int(gl_WorkGroupID.x);
    const bool is_global = has(WITH_ALL_KEYS);
    const Tokens tokens = is_global ? next_tokens() : window_tokens();
    FOR(c, CELLS) sums[c] = zero_sum();
    stream_product(tokens, 0, job.source_cells, job.qkv, head * HEAD_TILES);

    Tile t[HEAD_TILES];
    FOR(c, CELLS) {
        t[c] = end_sum(sums[c]);
        clear_outside(t[c], tokens);
    }
    finish_query(t[QUERY], t[QUERY + 1], head, is_global);
    finish_key(t[KEY], t[KEY + 1]);
    FOR(c, HEAD_CELLS) t[VALUE + c] = quantized(t[VALUE + c]);
    if (is_global) {
        FOR(c, HEAD_TILES) store_result(t[c], tokens, head * HEAD_TILES + c);
        return;
    }
    barrier();
    FOR(c, 2 * HEAD_CELLS) stage_tile(t[KEY + c], c);
    barrier();
    Tile attended[HEAD_CELLS];
    attend_in_window(Factor[](as_factor(t[QUERY]), as_factor(t[QUERY + 1])), head, attended);
    FOR(c, HEAD_CELLS) store_result(attended[c], tokens, head * HEAD_CELLS + c);
}
