/* The result's subsampled chroma. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/buffers.glsl"

#include "frame/colour.h"
#include "frame/words.glsl"

void main()
{
    const ivec2 at = own_position();
    const bool is_inside = is_in_band(at, setup.across.size);
    uvec3 samples = uvec3(0U);
    if (is_inside) {
        const Rgb change = chroma_change(THIS_FRAME, at.x, at.y);
        samples.y = changed_sample(THIS_FRAME, 1, at.x, at.y, change.g);
        samples.z = changed_sample(THIS_FRAME, 2, at.x, at.y, change.b);
    }
    store_samples(samples, at, is_inside, false, true);
}
