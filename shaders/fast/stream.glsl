// A product that is too wide for the registers. It goes UNROLL cells deep at a time. Meanwhile the next cells are
// on their way: the source's to each team, and the weights' to the whole workgroup, which shares them on the stage.

const int GROUP_THREADS = TEAMS * TEAM_THREADS;
const int RUN_PIECES = CELLS * UNROLL * CELL_PIECES;
const int THREAD_PIECES = (RUN_PIECES + GROUP_THREADS - 1) / GROUP_THREADS;

Sum sums[CELLS];
uvec4 coming[THREAD_PIECES];

int run_piece(int turn)
{
    const int piece = turn * GROUP_THREADS + team() * TEAM_THREADS + lane();
    return RUN_PIECES % GROUP_THREADS == 0 ? piece : min(piece, RUN_PIECES - 1);
}

void fetch_weights(int matrix, int depth, int row, int column)
{
    FOR(turn, THREAD_PIECES) {
        const uint piece = run_piece(turn), per_column = UNROLL * CELL_PIECES;
        coming[turn] = weights[weights_place(matrix, depth, row, column + int(piece / per_column)) + int(piece % per_column)];
    }
}

void stage_weights()
{
    FOR(turn, THREAD_PIECES) {
        const uint piece = run_piece(turn), cell = piece / CELL_PIECES;
        if (RUN_PIECES % GROUP_THREADS == 0 || turn * GROUP_THREADS + team() * TEAM_THREADS + lane() < RUN_PIECES)
            stage[streamed_place(int(cell / UNROLL), int(cell % UNROLL), int(piece % CELL_PIECES))] = coming[turn];
    }
}

// sums += `depth` cells of the source from `first` on, times CELLS columns of the matrix from `column` on
void stream_product(Tokens tokens, int first, int depth, int matrix, int column)
{
    Factor factors[UNROLL];
    fetch_weights(matrix, depth, 0, column);
    FOR(turn, UNROLL) factors[turn] = source_factor(tokens, first + turn);
    [[dont_unroll]] for (int row = 0; row < depth; row += UNROLL) {
        const int next = min(row + UNROLL, depth - UNROLL); // the last fetch is in vain, but needs no branch
        barrier();
        stage_weights();
        barrier();
        fetch_weights(matrix, depth, next, column);
        FOR(turn, UNROLL) {
            FOR(c, CELLS) add_streamed_product(sums[c], factors[turn], streamed_place(c, turn, 0));
            factors[turn] = source_factor(tokens, first + next + turn);
        }
    }
}
