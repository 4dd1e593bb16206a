// Which tokens a team has, and the ways of its tiles to and from memory.

// Windows are dealt out along the workgroups' y and z.
int group_window()
{
    return team() / WINDOW_TEAMS;
}

// In patches. It is outside the tensor for a shifted window at the edge.
ivec2 window_corner()
{
    const ivec2 window = ivec2(int(gl_WorkGroupID.y) * GROUP_WINDOWS + group_window(), gl_WorkGroupID.z);
    return 2 * window - ivec2(job.shift_x, job.shift_y);
}

// The network numbers a window's tokens patch by patch.
int number_in_window(int band)
{
    return team() % WINDOW_TEAMS * TEAM_TOKENS + band_token(band);
}

ivec2 patch_in_window(int number)
{
    return window_corner() + ivec2(number >> 4 & 1, number >> 5);
}

bool is_inside(ivec2 at_patch)
{
    return all(lessThan(uvec2(at_patch), uvec2(job.patches_x, job.patches_y)));
}

Tokens window_tokens()
{
    Tokens tokens;
    FOR(band, BANDS) {
        const int number = number_in_window(band);
        const ivec2 at = patch_in_window(number);
        tokens.is_inside[band] = is_inside(at);
        tokens.index[band] = tokens.is_inside[band] ? (at.y * job.patches_x + at.x) * 16 + (number & 15) : 0;
    }
    return tokens;
}

int token_count()
{
    return job.patches_x * job.patches_y * 16;
}

// For a kernel that needs no windows: the tokens in their order in memory, dealt out along y.
Tokens next_tokens()
{
    Tokens tokens;
    FOR(band, BANDS) {
        const int index = (int(gl_WorkGroupID.y) * TEAMS + team()) * TEAM_TOKENS + band_token(band);
        tokens.is_inside[band] = index < token_count();
        tokens.index[band] = tokens.is_inside[band] ? index : 0;
    }
    return tokens;
}

Tile source_tile(Tokens tokens, int cell)
{
    Tile tile;
    LOAD_TILE(tile, source, cell_place(tokens.index[band], cell, job.source_cells), 2);
    return tile;
}

Factor source_factor(Tokens tokens, int cell)
{
    Factor factor;
    LOAD_FACTOR(factor, source, cell_place(tokens.index[band], cell, job.source_cells), 2);
    return factor;
}

Tile skip_tile(Tokens tokens, int cell)
{
    Tile tile;
    LOAD_TILE(tile, skip, cell_place(tokens.index[band], cell, job.result_cells), 2);
    return tile;
}

void store_result(Tile tile, Tokens tokens, int cell)
{
    STORE_TILE(tile, result, cell_place(tokens.index[band], cell, job.result_cells), 2, tokens.is_inside[band]);
}

void store_raw(Tile tile, Tokens tokens, int cell)
{
    STORE_TILE(tile, extra, cell_place(tokens.index[band], cell, job.result_cells), 2, tokens.is_inside[band]);
}

int stage_place(int number, int piece)
{
    return (group_window() * WINDOW_TOKENS + number) * STAGE_ROW_PIECES + piece;
}

void stage_tile(Tile tile, int cell)
{
    STORE_TILE(tile, stage, stage_place(number_in_window(band), 2 * cell), STAGE_ROW_PIECES, true);
}

Tile staged_tile(int cell)
{
    Tile tile;
    LOAD_TILE(tile, stage, stage_place(number_in_window(band), 2 * cell), STAGE_ROW_PIECES);
    return tile;
}

// A loop that the threads of a window share.
#define SHARE_OUT(index, count) \
    for (int index = team() % WINDOW_TEAMS * TEAM_THREADS + lane(); index < (count); index += WINDOW_TEAMS * TEAM_THREADS)

Sum zero_sum()
{
    Tile zero;
    MAP(zero, PAIR(0.0))
    return start_sum(zero);
}

Tile quantized(Tile tile)
{
    MAP(tile, quantize(AT(tile)))
    return tile;
}

Tile activated(Tile tile)
{
    MAP(tile, activation(AT(tile)))
    return tile;
}

// A sum that starts as a residual times its channels' scales. The weights repeat those for 16 tokens.
Sum residual_sum(Tile residual, int scales, int cell)
{
    Tile scale;
    LOAD_TILE(scale, weights, scales + cell * CELL_PIECES, 2);
    MAP(residual, AT(residual) * AT(scale))
    return start_sum(residual);
}

// The cell at these row and column cells of a matrix that is `depth` cells tall.
int weights_place(int matrix, int depth, int row, int column)
{
    return matrix + (column * depth + row) * CELL_PIECES;
}
