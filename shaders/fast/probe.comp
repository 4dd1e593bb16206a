// Finds out which elements of a matrix each thread holds. The weights are a cell that counts from 0 to 255.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES 1
#include "fast/common.glsl"

#define REPORT(Type, slot)                                                            \
    {                                                                                 \
        Type matrix;                                                                  \
        coopMatLoad(matrix, weights, 0, 2, BY_ROWS);                                  \
        const int first = (lane() * 3 + slot) * (1 + PROBE_PLACES);                   \
        result[first].x = matrix.length();                                            \
        FOR(e, min(matrix.length(), PROBE_PLACES)) result[first + 1 + e].x = uint(matrix[e]); \
    }

void main()
{
    REPORT(Halves, 0)
    REPORT(Left, 1)
    REPORT(Right, 2)
}
