// The picture's vectors from the finest level's patches: a thread for each 2x2 pixels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/motion_steps.h"

void main()
{
    const ivec2 place = own_pixel() + ivec2(0, pass.first_row);
    if (place.x >= pass.level.width || place.y >= pass.level.height)
        return;
    const PatchMotion motion = spread(pass, place.x, place.y);
    const bool good = matches_well(pass, place.x, place.y, motion);
    UNROLL for (int corner = 0; corner < 4; corner++) {
        const int x = 2 * place.x + corner % 2;
        const int y = 2 * place.y + corner / 2;
        const bool kept = good && has_source(pass.other, x, y, motion);
        if (x < pass.other.width && y < pass.other.height)
            vectors[(y - 2 * pass.first_row) * pass.other.width + x] =
                kept ? (motion.x & 0xffff) | motion.y << 16 : MOTION_NO_PAST & 0xffff;
    }
}
