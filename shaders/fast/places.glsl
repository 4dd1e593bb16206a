// Work on single pieces, for the steps that go by a token's position: pools and merges.

// `piece` counts through all of the token's channels.
int piece_place(ivec2 at, int patches_x, int piece, int cells)
{
    const int token = ((at.y >> 2) * patches_x + (at.x >> 2)) * 16 + (at.y & 3) * PATCH_SIDE + (at.x & 3);
    return cell_place(token, piece >> 1, cells) + (piece & 1);
}

uvec4 scale_piece(int scales, int piece)
{
    return weights[scales + (piece >> 1) * CELL_PIECES + (piece & 1)];
}

uvec4 quantize_piece(uvec4 piece)
{
    FOR(e, 4) piece[e] = packFloat2x16(quantize(unpackFloat2x16(piece[e])));
    return piece;
}

// Q of the mean. `a` and `b` are the upper row.
uvec4 pool_pieces(uvec4 a, uvec4 b, uvec4 c, uvec4 d)
{
    FOR(e, 4) {
        const f16vec2 upper = unpackFloat2x16(a[e]) + unpackFloat2x16(b[e]);
        const f16vec2 lower = unpackFloat2x16(c[e]) + unpackFloat2x16(d[e]);
        a[e] = packFloat2x16((upper + lower) * PAIR(0.25));
    }
    return quantize_piece(a);
}

// fma(skip, skip_scale, grow(source) * up_scale). The host gives ones for a block that has no up_scale.
uvec4 merge_piece(ivec2 at, int piece, int cells)
{
    const uvec4 below = has(WITH_BELOW) ? source[piece_place(at >> 1, job.other_patches_x, piece, cells)] : uvec4(0);
    const uvec4 skip_scale = scale_piece(job.skip_scale, piece);
    const uvec4 up_scale = scale_piece(job.up_scale, piece);
    uvec4 merged = skip[piece_place(at, job.patches_x, piece, cells)];
    FOR(e, 4) {
        const f16vec2 grown = unpackFloat2x16(below[e]) * unpackFloat2x16(up_scale[e]);
        merged[e] = packFloat2x16(fma(unpackFloat2x16(merged[e]), unpackFloat2x16(skip_scale[e]), grown));
    }
    return merged;
}
