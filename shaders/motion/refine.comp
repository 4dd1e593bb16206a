// A level's vectors from those of the level above: a team for each patch.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/motion_steps.h"

void main()
{
    // Teams past the end of a row repeat its last patch, as all must reach the barriers.
    const int column = int(gl_WorkGroupID.x) * MOTION_GROUP_TEAMS + TEAM;
    const int row = int(gl_WorkGroupID.y);
    const PatchMotion result = refine(pass, min(column, pass.level.columns - 1), row);
    if (LANE_FIRST_COLUMN == 0 && column < pass.level.columns)
        patch_motions[patch_index(pass.level, column, row)] = result;
}
