/*
 * What the network reads, and what becomes of its output, the head. For both C and GLSL. The head has four
 * halves for each pixel: changes of red, green and blue, and the logit of how much of the past to keep.
 */
#ifndef NR_FRAME_COMPOSE_H
#define NR_FRAME_COMPOSE_H

#include "frame/colour.h"
#include "frame/history.h"
#include "frame/noise.h"

STRUCT(Features)
{
    uint32_t lanes[FEATURE_LANES]; /* halves */
};

/* At a position in the field, from the proxy and the past at the mirrored one. */
STEP Features make_features(Frame frame, int x, int y, Rgb proxy, Texel past)
{
    const Rgb noise = portable_noise(x, y, SETUP(frame).seed);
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

STEP bool is_finite_head(Texel head)
{
    /* Adds 1 to each half's exponent. Only that of infinity and NaN, 31, carries into the sign's place. */
    const uint32_t carries =
        ((head.low & 0x7c007c00U) + 0x04000400U) | ((head.high & 0x7c007c00U) + 0x04000400U);
    return (carries & 0x80008000U) == 0U;
}

/* proxy + head / 4. The network defines it on centred values, (proxy - 0.5) / 8, and so it is rounded. */
STEP float neural_channel(uint32_t head, float proxy)
{
    return clamp_unit((half_value(head) * 0.03125F + (proxy * 0.125F - 0.0625F)) * 8.0F + 0.5F);
}

STEP Rgb neural_colour(Texel head, Rgb proxy)
{
    return rgb(neural_channel(head.low, proxy.r), neural_channel(head.low >> 16, proxy.g),
               neural_channel(head.high, proxy.b));
}

/* sigmoid(the fourth lane) * blend_scale */
STEP float past_weight(Grade grade, Texel head)
{
    return clamp_unit(reciprocal(1.0F + exponential(-half_value(head.high >> 16))) * grade.blend_scale);
}

/* The exposure, and then `contrast` of the way to the S-curve 3c^2 - 2c^3. */
STEP float toned(Grade grade, float value)
{
    const float c = clamp_unit(value * grade.exposure);
    return clamp_unit(blend(c, c * c * (3.0F - 2.0F * c), grade.contrast));
}

/* Lowering the HSL saturation moves each channel towards the lightness. */
STEP Rgb styled(Grade grade, Rgb colour)
{
    const Rgb c = rgb(toned(grade, colour.r), toned(grade, colour.g), toned(grade, colour.b));
    const float lightness = 0.5F * (greater(greater(c.r, c.g), c.b) + lesser(lesser(c.r, c.g), c.b));
    return rgb_blend(rgb_grey(lightness), c, grade.saturation);
}

/* The style and the intensity. `history` is `neural` truncated to half. */
STEP Rgb graded(Grade grade, Rgb proxy, Rgb neural, Rgb history)
{
    if (grade.is_styled == 0 && grade.intensity == 1.0F)
        return history;
    const Rgb result =
        rgb_blend(proxy, grade.is_styled == 0 ? neural : styled(grade, history), grade.intensity);
    return EACH(truncate_unit, result);
}

STEP Rgb with_color_strength(Rgb change, float strength)
{
    return strength == 1.0F ? change : rgb_blend(rgb_grey(bt709_luma(change)), change, strength);
}

STRUCT(Composed)
{
    Texel history;
    Rgb change; /* of the three planes, in codes */
};

STEP Composed compose_at(Frame frame, int x, int y)
{
    const Grade grade = SETUP(frame).grade;
    const Seen seen = see_pixel(frame, x, y);
    Rgb history = seen.proxy;
    Rgb result = seen.proxy;
    const Texel head = SETUP(frame).has_network != 0 ? load_head(frame, x, y) : no_colour();
    if (SETUP(frame).has_network != 0 && is_finite_head(head)) {
        const Texel past = load_scratch(frame, x, y);
        Rgb neural = neural_colour(head, seen.proxy);
        if (has_colour(past))
            neural = rgb_blend(neural, unpack_colour(past), past_weight(grade, head));
        history = EACH(truncate_unit, neural);
        result = graded(grade, seen.proxy, neural, history);
    }
    const Rgb change = with_color_strength(rgb_subtract(result, seen.proxy), grade.color_strength);
    Composed composed;
    composed.history = pack_colour(history);
    composed.change = rgb_transform(SETUP(frame).to_codes, signal_change(frame, seen, change));
    return composed;
}

#endif
