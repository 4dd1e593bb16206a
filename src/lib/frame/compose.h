/*
 * What becomes of the network's output, the head. For both C and GLSL. The head has four halves for each
 * pixel: changes of red, green and blue, and the logit of how much of the past to keep.
 */
#ifndef NR_FRAME_COMPOSE_H
#define NR_FRAME_COMPOSE_H

#include "frame/features.h"
#include "frame/steady.h"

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
    return (half_value(head) * 0.03125F + (proxy * 0.125F - 0.0625F)) * 8.0F + 0.5F;
}

STEP Rgb unclamped_neural(Texel head, Rgb proxy)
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

STRUCT(Outcome)
{
    Rgb history, result;
    Rgb of_excess; /* the change of what lies outside 0..1 */
};

STEP Outcome untouched(Rgb proxy)
{
    Outcome outcome;
    outcome.history = proxy;
    outcome.result = proxy;
    outcome.of_excess = rgb_grey(0.0F);
    return outcome;
}

STEP Outcome outcome_of(Grade grade, Texel head, Texel past, Rgb shown)
{
    const Rgb proxy = EACH(clamp_unit, shown);
    if (!is_finite_head(head))
        return untouched(proxy);
    const Rgb unclamped = unclamped_neural(head, shown);
    Rgb neural = EACH(clamp_unit, unclamped);
    if (has_colour(past))
        neural = rgb_blend(neural, unpack_colour(past), past_weight(grade, head));
    Outcome outcome;
    outcome.history = EACH(truncate_unit, neural);
    outcome.result = graded(grade, proxy, neural, outcome.history);
    outcome.of_excess = rgb_scale(
        rgb_subtract(excess(unclamped, grade.headroom), excess(shown, grade.headroom)), grade.intensity);
    return outcome;
}

STEP Rgb outcome_change(Grade grade, Outcome outcome, Rgb proxy)
{
    return with_color_strength(rgb_add(rgb_subtract(outcome.result, proxy), outcome.of_excess),
                               grade.color_strength);
}

/* A control mask's red scales the intensity. */
STEP float controlled_intensity(Frame frame, int x, int y)
{
    return SETUP(frame).grade.intensity * mask_factor(load_control(frame, 0, x, y));
}

/* The change of a pixel of the view. Stores its history. */
STEP Rgb composed_change(Frame frame, int x, int y, Rgb shown)
{
    const Rgb proxy = EACH(clamp_unit, shown);
    Grade grade = SETUP(frame).grade;
    if (VARIANT(frame).has_control != 0)
        grade.intensity = controlled_intensity(frame, x, y);
    Outcome outcome = untouched(proxy);
    if (SETUP(frame).has_network != 0)
        outcome = outcome_of(grade, load_head(frame, x, y), load_scratch(frame, LAYER_NETWORK, x, y), shown);
    if (SETUP(frame).keeps_history != 0)
        store_history(frame, LAYER_NETWORK, x, y, pack_colour(outcome.history));
    if (VARIANT(frame).is_steady != 0) {
        outcome.result = steadied(frame, x, y, proxy, outcome.result);
        store_history(frame, LAYER_PROXY, x, y, pack_colour(proxy));
        store_history(frame, LAYER_RESULT, x, y, pack_colour(outcome.result));
    }
    return outcome_change(grade, outcome, proxy);
}

ACTION compose_view_at(Frame frame, int x, int y)
{
    store_view_change(frame, x, y, composed_change(frame, x, y, view_proxy(frame, x, y)));
}

/* The change of a pixel of the picture, by this pass and all before it. */
STEP Carried change_so_far(Frame frame, int x, int y)
{
    const Seen seen = see_pixel(frame, x, y);
    const Rgb of_proxy = VARIANT(frame).is_scaled != 0 ? enlarged_change(frame, x, y)
                                                       : composed_change(frame, x, y, seen.shown);
    Carried carried;
    carried.change = signal_change(frame, seen, of_proxy);
    carried.is_masked_out = false;
    if (VARIANT(frame).has_mask != 0) {
        const uint32_t mask = load_mask(frame, x, y);
        carried.change = rgb_scale(carried.change, mask_factor(mask));
        carried.is_masked_out = mask == 0U;
    }
    if (VARIANT(frame).follows_a_pass != 0) {
        const Carried earlier = carried_to(frame, x, y);
        carried.change = rgb_add(earlier.change, carried.change);
        carried.is_masked_out = carried.is_masked_out && earlier.is_masked_out;
    }
    return carried;
}

/* The change of the three planes, in codes. Leaves what the next pass, or the subsampled chroma, needs. */
STEP Rgb compose_at(Frame frame, int x, int y)
{
    const Carried carried = change_so_far(frame, x, y);
    const Rgb change = rgb_transform(SETUP(frame).to_codes, carried.change);
    if (VARIANT(frame).hands_on != 0)
        hand_on(frame, x, y, carried);
    else if (is_subsampled(frame))
        store_chroma(frame, x, y, pack_chroma_change(change, carried.is_masked_out));
    return change;
}

#endif
