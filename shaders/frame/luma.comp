/* The luma that motion is estimated from, a word at a time. The one that it replaces becomes the previous one. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/buffers.glsl"

#include "frame/view.h"

/* As luma_at. But this runs beside the frame before, whose scaled view is still in the scratch. */
uint own_luma(int x, int y)
{
    if (VARIANT(THIS_FRAME).is_scaled != 0)
        return luma_of(unpack_colour(shrunk_proxy(THIS_FRAME, x, y)));
    return luma_of(see_pixel(THIS_FRAME, x, y).proxy);
}

void main()
{
    const ivec2 at = own_position();
    const int first = 4 * at.x;
    if (!is_in_band(ivec2(first, at.y), setup.view_width))
        return;
    const int index = element(LUMA, at.x, at.y);
    const uint previous = luma[index];
    uint word = 0U;
    for (int i = 0; i < 4; i++) {
        const uint own = own_luma(clamp_int(first + i, 0, setup.view_width - 1), at.y);
        word |= first + i < setup.view_width ? own << 8 * i : 0U;
    }
    previous_luma[element(PREVIOUS_LUMA, at.x, at.y)] = previous;
    luma[index] = word;
}
