/* Textures: 256x256 texels of sRGB and alpha, each followed by its mipmaps. They repeat. */
#pragma once

#include "world.h"

constexpr int TEXTURE_SIDE = 256;
constexpr int LAST_LEVEL = 8;
constexpr int TEXTURE_TEXELS = (4 * TEXTURE_SIDE * TEXTURE_SIDE - 1) / 3;

PORTABLE uint32_t texel_at(const World &world, int texture, int level, int x, int y)
{
    const int side = TEXTURE_SIDE >> level;
    const int larger_levels = (TEXTURE_SIDE * TEXTURE_SIDE - side * side) / 3 * 4;
    const int index = larger_levels + (y & (side - 1)) * side + (x & (side - 1));
    return world.texels[(int64_t)texture * TEXTURE_TEXELS + index];
}

PORTABLE Vec texel_codes(uint32_t texel)
{
    return Vec{(float)(texel & 255), (float)(texel >> 8 & 255), (float)(texel >> 16 & 255)} * (1.0F / 255);
}

PORTABLE bool is_opaque_at(const World &world, int texture, float u, float v)
{
    return texel_at(world, texture, 0, (int)(u * TEXTURE_SIDE), (int)(v * TEXTURE_SIDE)) >> 24 >= 128;
}

PORTABLE Vec level_codes(const World &world, int texture, int level, float u, float v, bool is_pixelated)
{
    const auto side = (float)(TEXTURE_SIDE >> level);
    const float x = fraction(u) * side;
    const float y = fraction(v) * side;
    if (is_pixelated)
        return texel_codes(texel_at(world, texture, level, (int)x, (int)y));
    const int column = (int)floorf(x - 0.5F);
    const int row = (int)floorf(y - 0.5F);
    Vec rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = lerp(texel_codes(texel_at(world, texture, level, column, row + i)),
                       texel_codes(texel_at(world, texture, level, column + 1, row + i)), fraction(x - 0.5F));
    return lerp(rows[0], rows[1], fraction(y - 0.5F));
}

/* The linear colour. Like an old game, it filters the codes. */
PORTABLE Vec texture_colour(const World &world, int texture, float u, float v, float level, bool is_pixelated)
{
    const float bounded = fminf(fmaxf(level, 0), LAST_LEVEL);
    const int finer = (int)bounded;
    Vec codes = level_codes(world, texture, finer, u, v, is_pixelated || finer == LAST_LEVEL);
    if (!is_pixelated && finer < LAST_LEVEL)
        codes = lerp(codes, level_codes(world, texture, finer + 1, u, v, false), fraction(bounded));
    return codes * codes * (codes * 0.3F + splat(0.7F)); /* within 0.01 of the sRGB curve */
}
