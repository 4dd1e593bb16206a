// A pool or a merge of a tensor that is too wide to do it in its block. A workgroup makes one patch.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES 1
#include "fast/common.glsl"
#include "fast/places.glsl"

// The next level may be larger than half of this one. Its extra tokens are zero.
uvec4 pool_piece(ivec2 at, int piece, int cells)
{
    const ivec2 from = 2 * at;
    if (any(greaterThanEqual(from, ivec2(job.other_patches_x, job.other_patches_y) * PATCH_SIDE)))
        return uvec4(0);
    const int upper = piece_place(from, job.other_patches_x, piece, cells);
    const int lower = upper + 2 * PATCH_SIDE;
    return pool_pieces(source[upper], source[upper + 2], source[lower], source[lower + 2]);
}

void main()
{
    const int cells = job.result_cells;
    for (int item = int(gl_LocalInvocationIndex); item < cells * CELL_PIECES; item += int(gl_WorkGroupSize.x)) {
        const int token = item % CELL_PIECES / 2, piece = item / CELL_PIECES * 2 + item % 2;
        const ivec2 at = ivec2(gl_WorkGroupID.yz) * PATCH_SIDE + ivec2(token % PATCH_SIDE, token / PATCH_SIDE);
        result[piece_place(at, job.patches_x, piece, cells)] =
            has(WITH_POOL) ? pool_piece(at, piece, cells) : quantize_piece(merge_piece(at, piece, cells));
    }
}
