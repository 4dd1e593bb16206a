/* The field's features. Leaves the past in `scratch`. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame/buffers.glsl"

#include "frame/compose.h"

uvec4 eight_lanes(Features features, int first)
{
    uvec4 words;
    for (int i = 0; i < 4; i++)
        words[i] = features.lanes[first + 2 * i] | features.lanes[first + 2 * i + 1] << 16;
    return words;
}

void main()
{
    const ivec2 at = own_position();
    if (!is_in_band(at, setup.field_width))
        return;
    const ivec2 source = ivec2(mirrored(at.x, setup.width), mirrored(at.y, setup.height));
    const Texel past = past_at(THIS_FRAME, band.past, source.x, source.y);
    const Rgb proxy = see_pixel(THIS_FRAME, source.x, source.y).proxy;
    const Features features = make_features(THIS_FRAME, at.x, at.y, proxy, past);
    const int index = element(FEATURES, 2 * at.x, at.y);
    feature_lanes[index] = eight_lanes(features, 0);
    feature_lanes[index + 1] = eight_lanes(features, 8);
    if (at == source)
        store_scratch(at, past);
}
