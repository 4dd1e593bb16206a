/* From the source's samples to the proxy, and from a change of the proxy back. For both C and GLSL. */
#ifndef NR_FRAME_COLOUR_H
#define NR_FRAME_COLOUR_H

#include "frame/carried.h"
#include "frame/transfer.h"

STEP bool is_finite_float(uint32_t bits)
{
    return (bits & 0x7f800000U) != 0x7f800000U;
}

/* Zero for what is not finite or is below 2^-40 (field 127 - 40), so that no NaN or denormal follows. */
STEP float tamed_float(uint32_t bits)
{
    return is_finite_float(bits) && (bits & 0x7fffffffU) >= (87U << 23) ? float_from_bits(bits) : 0.0F;
}

STEP bool is_subsampled(Frame frame)
{
    return VARIANT(frame).shift_x + VARIANT(frame).shift_y > 0;
}

/* A position between two samples of a plane. The weights add up to 2 << shift. */
STRUCT(Between)
{
    int first, second, first_weight, second_weight;
};

/* Where a pixel lies among the chroma samples, of which there is one for every 1 << shift pixels. */
STEP Between chroma_position(int luma_position, int shift, ChromaAxis axis)
{
    const int halves = 2 * luma_position - axis.site;
    Between between;
    between.first = clamp_int(halves >> (shift + 1), 0, axis.size - 1);
    between.second = clamp_int((halves >> (shift + 1)) + (shift > 0 ? 1 : 0), 0, axis.size - 1);
    between.second_weight = halves & ((2 << shift) - 1);
    between.first_weight = (2 << shift) - between.second_weight;
    return between;
}

STEP int chroma_along_row(Frame frame, int plane, Between across, int row)
{
    return across.first_weight * to_int(load_sample(frame, plane, across.first, row)) +
           across.second_weight * to_int(load_sample(frame, plane, across.second, row));
}

/* Bilinear. The sum of codes is an integer below 2^24, so nothing is rounded. */
STEP float upsampled_code(Frame frame, int plane, int x, int y)
{
    const Between across = chroma_position(x, VARIANT(frame).shift_x, SETUP(frame).across);
    const Between down = chroma_position(y, VARIANT(frame).shift_y, SETUP(frame).down);
    const int sum = down.first_weight * chroma_along_row(frame, plane, across, down.first) +
                    down.second_weight * chroma_along_row(frame, plane, across, down.second);
    return to_float(sum) * two_to(-2 - VARIANT(frame).shift_x - VARIANT(frame).shift_y);
}

/* Held to 1e18, so that the matrices cannot overflow. */
STEP float bounded(float value)
{
    return lesser(greater(value, -1e18F), 1e18F);
}

STEP float float_at(Frame frame, int plane, int x, int y)
{
    return bounded(tamed_float(load_sample(frame, plane, x, y)));
}

STEP float floats_along_row(Frame frame, int plane, Between across, int row)
{
    return to_float(across.first_weight) * float_at(frame, plane, across.first, row) +
           to_float(across.second_weight) * float_at(frame, plane, across.second, row);
}

/* The same for a plane of floats. */
STEP float upsampled_float(Frame frame, int plane, int x, int y)
{
    const Between across = chroma_position(x, VARIANT(frame).shift_x, SETUP(frame).across);
    const Between down = chroma_position(y, VARIANT(frame).shift_y, SETUP(frame).down);
    const float sum = to_float(down.first_weight) * floats_along_row(frame, plane, across, down.first) +
                      to_float(down.second_weight) * floats_along_row(frame, plane, across, down.second);
    return sum * two_to(-2 - VARIANT(frame).shift_x - VARIANT(frame).shift_y);
}

/* A pixel's sample, less the plane's zero. */
STEP float code_at(Frame frame, int plane, int x, int y)
{
    if (plane >= VARIANT(frame).plane_count)
        return 0.0F;
    if (VARIANT(frame).sample_bytes == 4)
        return plane > 0 && is_subsampled(frame) ? upsampled_float(frame, plane, x, y)
                                                 : float_at(frame, plane, x, y);
    const float code = plane > 0 && is_subsampled(frame) ? upsampled_code(frame, plane, x, y)
                                                         : to_float(load_sample(frame, plane, x, y));
    return code - SETUP(frame).zero_codes[plane];
}

/* A pixel of the source, at each stage of its way to the network. */
STRUCT(Seen)
{
    Rgb signal; /* R'G'B'; within 0..1 for PQ and HLG */
    Rgb light;  /* in the source's primaries; not for SDR */
    Rgb proxy;
    Rgb shown; /* to the network: the proxy, and the excess that it has headroom for */
};

STEP float channel_excess(float value, float headroom)
{
    return lesser(greater(value - clamp_unit(value), -headroom), headroom);
}

/* What clamping to 0..1 takes from a colour, as far as the headroom reaches. */
STEP Rgb excess(Rgb colour, float headroom)
{
    return rgb(channel_excess(colour.r, headroom), channel_excess(colour.g, headroom),
               channel_excess(colour.b, headroom));
}

STEP Rgb shown_signal(Rgb signal, float headroom)
{
    return rgb_add(EACH(round_unit, signal), excess(signal, headroom));
}

STEP float proxy_of_light(float light)
{
    return srgb_encode(shoulder(light));
}

/* Where the signal is the proxy, rounding it first makes the last pass's result this one's proxy, to the bit.
 */
STEP Rgb after_earlier_passes(Frame frame, int x, int y, Rgb signal)
{
    const Rgb start = VARIANT(frame).transfer == TRANSFER_SDR
                          ? shown_signal(signal, SETUP(frame).earlier_headroom)
                          : signal;
    const Rgb sum = rgb_add(start, carried_to(frame, x, y).change);
    return EACH(bounded, sum);
}

STEP Seen see_pixel(Frame frame, int x, int y)
{
    const int transfer = VARIANT(frame).transfer;
    const Rgb codes = rgb(code_at(frame, 0, x, y), code_at(frame, 1, x, y), code_at(frame, 2, x, y));
    Seen seen;
    seen.signal = rgb_transform(SETUP(frame).to_signal, codes);
    if (VARIANT(frame).follows_a_pass != 0)
        seen.signal = after_earlier_passes(frame, x, y, seen.signal);
    seen.light = seen.signal;
    if (transfer == TRANSFER_PQ || transfer == TRANSFER_HLG) {
        seen.signal = EACH(clamp_unit, seen.signal);
        seen.light = transfer == TRANSFER_PQ ? EACH(pq_decode, seen.signal) : hlg_decode(seen.signal);
    }
    Rgb display = seen.signal;
    if (transfer != TRANSFER_SDR) {
        const Rgb light = rgb_transform(SETUP(frame).to_bt709, seen.light);
        display = transfer == LINEAR_AS_LOG ? EACH(log_encode, light) : EACH(proxy_of_light, light);
    }
    seen.proxy = EACH(round_unit, display);
    seen.shown = rgb_add(seen.proxy, excess(display, SETUP(frame).grade.headroom));
    return seen;
}

STEP float not_negative(float value)
{
    return greater(value, 0.0F);
}

/* What a change of the proxy means for the source's R'G'B'. */
STEP Rgb signal_change(Frame frame, Seen seen, Rgb change)
{
    const int transfer = VARIANT(frame).transfer;
    if (transfer == TRANSFER_SDR || (change.r == 0.0F && change.g == 0.0F && change.b == 0.0F))
        return change;
    if (transfer == LINEAR_AS_LOG) {
        const Rgb light = rgb_transform(SETUP(frame).to_bt709, seen.light);
        return rgb_transform(
            SETUP(frame).from_bt709,
            rgb(log_gain(light.r, change.r), log_gain(light.g, change.g), log_gain(light.b, change.b)));
    }
    const Rgb result = rgb_add(seen.proxy, change);
    const Rgb gained = rgb_transform(SETUP(frame).from_bt709,
                                     rgb_subtract(EACH(srgb_decode, result), EACH(srgb_decode, seen.proxy)));
    if (transfer == TRANSFER_LINEAR)
        return gained;
    const Rgb sum = rgb_add(seen.light, gained);
    const Rgb light = EACH(not_negative, sum);
    return rgb_subtract(transfer == TRANSFER_PQ ? EACH(pq_encode, light) : hlg_encode(light), seen.signal);
}

/* A sample plus a change in codes. One that does not move keeps its bits, whatever they are. */
STEP uint32_t changed_sample(Frame frame, int plane, int x, int y, float change)
{
    const uint32_t old = load_sample(frame, plane, x, y);
    if (VARIANT(frame).sample_bytes == 4) {
        const float step = tamed_float(float_bits(change));
        return step == 0.0F || !is_finite_float(old) ? old : float_bits(tamed_float(old) + step);
    }
    if (change >= -0.5F && change < 0.5F)
        return old;
    return to_uint(lesser(not_negative(to_float(old) + change + 0.5F), to_float(SETUP(frame).highest_code)));
}

/*
 * The weight of a pixel's change in a chroma sample, at a distance in halves of a luma sample. At half size
 * the filter is (-1 2 6 2 -1) / 8, or (-2 6 6 -2) / 8 between pixels, which undo the bilinear upsampling
 * exactly. A triangle, as the other sizes use, would leave most of the chroma's finest noise in place.
 */
STEP int chroma_weight(int distance, int shift)
{
    const int halved[6] = {6, 6, 2, -2, -1, 0};
    const int away = distance < 0 ? -distance : distance;
    return shift == 1 ? halved[away] : (2 << shift) - away;
}

/* Whether a mask keeps any of the pixels that a subsampled position covers. */
STEP bool is_chroma_masked_out(Frame frame, int x, int y)
{
    const int shift_x = VARIANT(frame).shift_x;
    const int shift_y = VARIANT(frame).shift_y;
    for (int row = y << shift_y; row < (y + 1) << shift_y && row < SETUP(frame).height; row++)
        for (int column = x << shift_x; column < (x + 1) << shift_x && column < SETUP(frame).width; column++)
            if (load_chroma(frame, column, row).low == MASKED_OUT)
                return true;
    return false;
}

/* The change of Cb and Cr, as `g` and `b`, at a subsampled position. */
STEP Rgb chroma_change(Frame frame, int x, int y)
{
    const bool has_mask = VARIANT(frame).has_mask != 0;
    /* The filter reaches two pixels to each side, and would carry a change across a mask's edge. */
    if (has_mask && is_chroma_masked_out(frame, x, y))
        return rgb_grey(0.0F);
    const int shift_x = VARIANT(frame).shift_x;
    const int shift_y = VARIANT(frame).shift_y;
    const int site_x = (x << (shift_x + 1)) + SETUP(frame).across.site;
    const int site_y = (y << (shift_y + 1)) + SETUP(frame).down.site;
    Rgb sum = rgb_grey(0.0F);
    for (int j = shift_y == 1 ? 0 : 1; j <= 2 << shift_y; j++) {
        const int row = (site_y >> 1) - (1 << shift_y) + j;
        for (int i = shift_x == 1 ? 0 : 1; i <= 2 << shift_x; i++) {
            const int column = (site_x >> 1) - (1 << shift_x) + i;
            const int weight =
                chroma_weight(2 * column - site_x, shift_x) * chroma_weight(2 * row - site_y, shift_y);
            const Texel change = load_chroma(frame, clamp_int(column, 0, SETUP(frame).width - 1),
                                             clamp_int(row, 0, SETUP(frame).height - 1));
            const float blue = has_mask ? unmarked_float(change.low) : float_from_bits(change.low);
            sum = rgb_add(sum, rgb_scale(rgb(0.0F, blue, float_from_bits(change.high)), to_float(weight)));
        }
    }
    return rgb_scale(sum, two_to(-2 * (shift_x + shift_y + 1)));
}

/* How composition leaves a pixel's change for chroma_change. */
STEP Texel pack_chroma_change(Rgb change, bool is_masked_out)
{
    Texel texel;
    texel.low = marked_bits(change.g, is_masked_out);
    texel.high = float_bits(change.b);
    return texel;
}

#endif
