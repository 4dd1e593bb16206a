// The picture's vectors from the finest level's patches: a thread for each 2x2 pixels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/motion_steps.h"

void main()
{
    const ivec2 place = own_pixel() + ivec2(0, pass.first_row);
    if (place.x >= pass.level.width || place.y >= pass.level.height)
        return;
    const PixelMotion motion = spread(pass, place.x, place.y);
    const int word = (motion.vector.x & 0xffff) | motion.vector.y << 16;
    UNROLL for (int corner = 0; corner < 4; corner++) {
        const int x = 2 * place.x + corner % 2;
        const int y = 2 * place.y + corner / 2;
        if (x < pass.other.width && y < pass.other.height)
            vectors[(y - 2 * pass.first_row) * pass.other.width + x] =
                has_past(pass.other, x, y, motion) ? word : MOTION_NO_PAST & 0xffff;
    }
}
