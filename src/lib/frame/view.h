/*
 * The view is the proxy at the size that the network sees. With --network-scale it is a smaller copy, whose
 * change is enlarged again. For both C and GLSL.
 */
#ifndef NR_FRAME_VIEW_H
#define NR_FRAME_VIEW_H

#include "frame/colour.h"
#include "frame/history.h"

/*
 * How much a pixel of the picture and one of the view overlap along an axis. In units that make both whole,
 * the first is `view_size` long and the second `size`.
 */
STEP int overlap(int pixel, int size, int view_pixel, int view_size)
{
    const int start = view_pixel * size;
    return clamp_int((pixel + 1) * view_size, start, start + size) -
           clamp_int(pixel * view_size, start, start + size);
}

/* The mean of the proxy over all that a pixel of the view covers. */
STEP Texel shrunk_proxy(Frame frame, int x, int y)
{
    const int width = SETUP(frame).width;
    const int height = SETUP(frame).height;
    const int view_width = SETUP(frame).view_width;
    const int view_height = SETUP(frame).view_height;
    const int left = x * width / view_width;
    Rgb sum = rgb_grey(0.0F);
    for (int row = y * height / view_height; row * view_height < (y + 1) * height; row++) {
        const int down = overlap(row, height, y, view_height);
        for (int column = left; column * view_width < (x + 1) * width; column++) {
            const float area = to_float(down) * to_float(overlap(column, width, x, view_width));
            sum = rgb_add(sum, rgb_scale(see_pixel(frame, column, row).proxy, area));
        }
    }
    const Rgb mean = rgb_scale(sum, SETUP(frame).inverse_area);
    return pack_colour(EACH(round_unit, mean));
}

ACTION shrink_at(Frame frame, int x, int y)
{
    store_scratch(frame, history_layers(VARIANT(frame)), x, y, shrunk_proxy(frame, x, y));
}

STEP Rgb view_proxy(Frame frame, int x, int y)
{
    if (VARIANT(frame).is_scaled != 0)
        return unpack_colour(load_scratch(frame, history_layers(VARIANT(frame)), x, y));
    return see_pixel(frame, x, y).proxy;
}

/* A scaled view has no headroom. */
STEP Rgb view_shown(Frame frame, int x, int y)
{
    return VARIANT(frame).is_scaled != 0 ? view_proxy(frame, x, y) : see_pixel(frame, x, y).shown;
}

/* What motion is estimated from. */
STEP uint32_t luma_of(Rgb proxy)
{
    return to_uint(bt709_luma(proxy) * 255.0F + 0.5F);
}

STEP uint32_t luma_at(Frame frame, int x, int y)
{
    return luma_of(view_proxy(frame, x, y));
}

/* A change from -2 to 2 is kept as 16 bits, in steps of 2^-14, with 2^15 for none. */
STEP uint32_t pack_change_channel(float change)
{
    return to_uint(lesser(greater(change * 16384.0F + 32768.5F, 0.0F), 65535.0F));
}

STEP float unpack_change_channel(uint32_t bits)
{
    return to_float(to_int(bits & 0xffffU) - 32768) * (1.0F / 16384.0F);
}

/* The change of a scaled view takes the place of the past, which has been used by now. */
ACTION store_view_change(Frame frame, int x, int y, Rgb change)
{
    Texel texel;
    texel.low = pack_change_channel(change.r) | pack_change_channel(change.g) << 16;
    texel.high = pack_change_channel(change.b);
    store_scratch(frame, LAYER_NETWORK, x, y, texel);
}

STEP Rgb view_change(Frame frame, int x, int y)
{
    const Texel texel = load_scratch(frame, LAYER_NETWORK, x, y);
    return rgb(unpack_change_channel(texel.low), unpack_change_channel(texel.low >> 16),
               unpack_change_channel(texel.high));
}

/* Where the centre of a picture's pixel lies among the view's, to a 16th. */
STEP Between view_position(int position, int size, int view_size)
{
    const int steps = ((2 * position + 1) * view_size * 8 + (size >> 1)) / size - 8;
    Between between;
    between.first = clamp_int(steps >> 4, 0, view_size - 1);
    between.second = clamp_int((steps >> 4) + 1, 0, view_size - 1);
    between.second_weight = steps & 15;
    between.first_weight = 16 - between.second_weight;
    return between;
}

STEP Rgb change_along_row(Frame frame, Between across, int row)
{
    return rgb_add(rgb_scale(view_change(frame, across.first, row), to_float(across.first_weight)),
                   rgb_scale(view_change(frame, across.second, row), to_float(across.second_weight)));
}

/* Bilinear, which cannot ring at an edge. */
STEP Rgb enlarged_change(Frame frame, int x, int y)
{
    const Between across = view_position(x, SETUP(frame).width, SETUP(frame).view_width);
    const Between down = view_position(y, SETUP(frame).height, SETUP(frame).view_height);
    const Rgb sum =
        rgb_add(rgb_scale(change_along_row(frame, across, down.first), to_float(down.first_weight)),
                rgb_scale(change_along_row(frame, across, down.second), to_float(down.second_weight)));
    return rgb_scale(sum, 1.0F / 256.0F);
}

#endif
