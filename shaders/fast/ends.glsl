// The steps that a block of 32 channels takes along: the adapter or a merge before it, a pool or the head after.
// They go by tokens' positions, so their numbers pass over the stage.

const int TOKEN_PIECES = 4;

ivec2 position_of(int number)
{
    return patch_in_window(number) * PATCH_SIDE + ivec2(number & 3, number >> 2 & 3);
}

int pixel_index(ivec2 at)
{
    return at.y * job.patches_x * PATCH_SIDE + at.x;
}

// The source is the features, [y][x][16].
void adapt_features(out Tile raw[HEAD_CELLS])
{
    SHARE_OUT(item, WINDOW_TOKENS * 2) {
        const int number = item >> 1, piece = item & 1;
        stage[stage_place(number, piece)] =
            is_inside(patch_in_window(number)) ? source[pixel_index(position_of(number)) * 2 + piece] : uvec4(0);
    }
    barrier();
    Factor features;
    LOAD_FACTOR(features, stage, stage_place(number_in_window(band), 0), STAGE_ROW_PIECES);
    FOR(c, HEAD_CELLS) {
        Sum sum = zero_sum();
        add_product(sum, features, weights_place(job.adapter, 1, 0, c));
        raw[c] = end_sum(sum);
    }
}

void merge_levels(out Tile raw[HEAD_CELLS])
{
    SHARE_OUT(item, WINDOW_TOKENS * TOKEN_PIECES) {
        const int number = item / TOKEN_PIECES, piece = item % TOKEN_PIECES;
        stage[stage_place(number, piece)] =
            is_inside(patch_in_window(number)) ? merge_piece(position_of(number), piece, HEAD_CELLS) : uvec4(0);
    }
    barrier();
    FOR(c, HEAD_CELLS) raw[c] = staged_tile(c);
}

void write_pool(Tile raw[HEAD_CELLS])
{
    barrier();
    FOR(c, HEAD_CELLS) stage_tile(raw[c], c);
    barrier();
    SHARE_OUT(item, WINDOW_TOKENS / 4 * TOKEN_PIECES) {
        const int square = item / TOKEN_PIECES, piece = item % TOKEN_PIECES;
        const int number = (square >> 1) * 2 * PATCH_SIDE + (square & 1) * 2; // of its upper left token
        if (is_inside(patch_in_window(number)))
            extra[piece_place(position_of(number) >> 1, job.other_patches_x, piece, HEAD_CELLS)] = pool_pieces(
                stage[stage_place(number, piece)], stage[stage_place(number + 1, piece)],
                stage[stage_place(number + PATCH_SIDE, piece)], stage[stage_place(number + PATCH_SIDE + 1, piece)]);
    }
}

// The result is the head, [y][x][4], so a piece holds two tokens. Its matrix is padded to 16 columns.
void write_head(Tile raw[HEAD_CELLS])
{
    Sum sum = zero_sum();
    FOR(c, HEAD_CELLS) add_product(sum, as_factor(raw[c]), weights_place(job.head, HEAD_CELLS, c, 0));
    barrier();
    stage_tile(end_sum(sum), 0);
    barrier();
    SHARE_OUT(item, WINDOW_TOKENS / 2) {
        const int number = 2 * item;
        if (is_inside(patch_in_window(number)))
            result[pixel_index(position_of(number)) / 2] =
                uvec4(stage[stage_place(number, 0)].xy, stage[stage_place(number + 1, 0)].xy);
    }
}
