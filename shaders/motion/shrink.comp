// Makes one level of both frames' pyramids.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/motion_steps.h"

void main()
{
    const ivec2 pixel = own_pixel();
    if (pixel.x < pass.level.width && pixel.y < pass.level.height)
        pixels[pixel_index(pass.level, pixel.x, pixel.y)] = shrink(pass, pixel.x, pixel.y);
}
