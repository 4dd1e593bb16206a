// The ViT's attention for the head that a workgroup's x picks. The source is what heads.comp wrote.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES WINDOW_PIECES
#include "fast/common.glsl"
#include "fast/attention.glsl"

const int KEY_AND_VALUE_PIECES = 8;

void stage_keys(int head, int first)
{
    SHARE_OUT(item, WINDOW_TOKENS * KEY_AND_VALUE_PIECES) {
        const int number = item / KEY_AND_VALUE_PIECES, piece = item % KEY_AND_VALUE_PIECES;
        const int token = min(first + number, token_count() - 1);
        stage[stage_place(number, piece)] =
            source[cell_place(token, head * HEAD_TILES + KEY + piece / 2, job.source_cells) + piece % 2];
    }
}

void main()
{
    const int head = int(gl_WorkGroupID.x);
    const Tokens tokens = next_tokens();
    Factor query[HEAD_CELLS];
    FOR(c, HEAD_CELLS) query[c] = source_factor(tokens, head * HEAD_TILES + QUERY + c);

    Sum mixed[HEAD_CELLS] = {zero_sum(), zero_sum()};
    Tile total = end_sum(zero_sum());
    [[dont_unroll]] for (int first = 0; first < token_count(); first += WINDOW_TOKENS) {
        barrier();
        stage_keys(head, first);
        barrier();
        Tile run = end_sum(zero_sum());
        // The plain C pads the last run, and takes the padding's share out again. Leaving it out does the same.
        const int cells = min(KEY_CELLS, (token_count() - first) / CELL_SIDE);
        [[dont_unroll]] for (int cell = 0; cell < cells; cell++) {
            Tile e = score_keys(zero_sum(), query, cell);
            MAP(e, exp_global(AT(e)))
            MAP(run, AT(run) + AT(e))
            MAP(e, round_to_e4m3(AT(e)))
            mix_values(mixed, e, cell);
        }
        MAP(total, AT(total) + AT(run))
    }
    total = sum_across(total);
    FOR(c, HEAD_CELLS) {
        Tile attended = end_sum(mixed[c]);
        MAP(attended, quantize(AT(attended) * reciprocal(AT(total))))
        store_result(attended, tokens, head * HEAD_CELLS + c);
    }
}
