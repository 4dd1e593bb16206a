/* What the network reads. For both C and GLSL. */
#ifndef NR_FRAME_FEATURES_H
#define NR_FRAME_FEATURES_H

#include "frame/noise.h"
#include "frame/view.h"

STRUCT(Features)
{
    uint32_t lanes[FEATURE_LANES]; /* halves */
};

/* A mask's byte as a factor. 255 gives exactly 1. */
STEP float mask_factor(uint32_t code)
{
    return to_float(code) * 0.00392156886F;
}

/* From the noise at a position in the field, and the proxy and the past at the mirrored one. */
STEP Features make_features(Frame frame, Rgb noise, Rgb proxy, Texel past)
{
    const Rgb earlier = has_colour(past) ? unpack_colour(past) : proxy;
    Features features;
    features.lanes[0] = nearest_half_bits(noise.r);
    features.lanes[1] = nearest_half_bits(noise.g);
    features.lanes[2] = nearest_half_bits(noise.b);
    features.lanes[3] = nearest_half_bits(1.0F);
    features.lanes[4] = centre(proxy.r);
    features.lanes[5] = centre(proxy.g);
    features.lanes[6] = centre(proxy.b);
    features.lanes[7] = centre(earlier.r);
    features.lanes[8] = centre(earlier.g);
    features.lanes[9] = centre(earlier.b);
    for (int lane = 10; lane < FEATURE_LANES; lane++)
        features.lanes[lane] = SETUP(frame).conditioning[lane - 10];
    return features;
}

STEP float combined_structure(int mode, float usual, float masked)
{
    if (mode == MASK_MEAN)
        return 0.5F * (usual + masked);
    if (mode == MASK_MIN)
        return lesser(usual, masked);
    return mode == MASK_MAX ? greater(usual, masked) : masked;
}

/* A control mask's green scales the tone, in lane 11, and its blue the structure, in lanes 12 to 14. */
STEP Features with_control(Frame frame, int x, int y, Features features)
{
    const Control control = SETUP(frame).control;
    const float masked = control.structure * mask_factor(load_control(frame, 2, x, y));
    const uint32_t structure = nearest_half_bits(combined_structure(control.mode, control.structure, masked));
    const uint32_t skin = nearest_half_bits(combined_structure(control.mode, control.skin, masked));
    const bool auto_mask = control.auto_mask != 0 && control.mode != MASK_REPLACE;
    features.lanes[11] = nearest_half_bits(control.tone * mask_factor(load_control(frame, 1, x, y)));
    features.lanes[12] = auto_mask ? nearest_half_bits(1.0F) : structure;
    features.lanes[13] = auto_mask ? skin : nearest_half_bits(-1.0F);
    features.lanes[14] = auto_mask ? structure : nearest_half_bits(-1.0F);
    return features;
}

/* At a position in the field. Leaves the past of each layer in the scratch, before composition replaces it.
 */
STEP Features features_at(Frame frame, int past, int x, int y)
{
    const int view_x = mirrored(x, SETUP(frame).view_width);
    const int view_y = mirrored(y, SETUP(frame).view_height);
    const Texel earlier = past_at(frame, past, LAYER_NETWORK, view_x, view_y);
    const Rgb noise = portable_noise(x, y, SETUP(frame).seed);
    const Features features = make_features(frame, noise, view_shown(frame, view_x, view_y), earlier);
    if (x == view_x && y == view_y) {
        store_scratch(frame, LAYER_NETWORK, x, y, earlier);
        for (int layer = LAYER_PROXY; layer < history_layers(VARIANT(frame)); layer++)
            store_scratch(frame, layer, x, y, past_at(frame, past, layer, x, y));
    }
    if (VARIANT(frame).has_control != 0)
        return with_control(frame, view_x, view_y, features);
    return features;
}

#endif
