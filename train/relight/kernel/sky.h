/* The sky that the eye sees. It lights nothing, since a game's sky and its ambient light seldom agree. */
#pragma once

#include "texture.h"

PORTABLE float lattice_value(float x, float y)
{
    uint32_t state = scrambled((uint32_t)(int)floorf(x)) + (uint32_t)(int)floorf(y);
    return next_random(state);
}

PORTABLE float smooth_noise(float x, float y)
{
    const Vec within = {fraction(x), fraction(y), 0};
    const Vec eased = within * within * (splat(3) - within * 2);
    const Vec left = {lattice_value(x, y), lattice_value(x, y + 1), 0};
    const Vec right = {lattice_value(x + 1, y), lattice_value(x + 1, y + 1), 0};
    const Vec rows = lerp(left, right, eased.x);
    return rows.x + (rows.y - rows.x) * eased.y;
}

PORTABLE Vec sky_colour(const World &world, const Air &air, Vec direction)
{
    if (air.backdrop != NO_TEXTURE) {
        /* Mirrored, so that it has no seam; one copy spans an eighth of a turn each way. */
        const float u = fabsf(2 * fraction(4 * atan2f(direction.x, direction.z) / TAU) - 1);
        const float v = fabsf(2 * fraction(0.6F + 4 * asinf(0.999F * direction.y) / TAU) - 1);
        const Vec paint =
            texture_colour(world, air.backdrop, 0.005F + 0.99F * u, 0.995F - 0.99F * v, 0, false);
        return lerp(paint, air.nadir, saturated(-direction.y * air.nadir_steepness));
    }
    const Vec clear = lerp(air.horizon, air.zenith, sqrtf(saturated(1.5F * direction.y)));
    const Vec ceiling = direction * (3 / (fabsf(direction.y) + 0.15F));
    if (air.has_blocky_clouds) {
        /* Layers of the same cells give each cloud a darker side, as a solid block has. */
        for (int layer = 0; layer < 8; layer++) {
            const Vec at = ceiling * (1 + 0.008F * (float)layer);
            if (lattice_value(at.x, at.z) < 0.6F * air.cloud_cover)
                return lerp(air.horizon, air.cloud_colour * (layer ? 1 : 0.75F), saturated(8 * direction.y));
        }
        return clear;
    }
    float density = 0;
    for (int octave = 0; octave < 5; octave++) {
        const auto scale = (float)(1 << octave);
        density += smooth_noise(ceiling.x * scale, ceiling.z * scale) / (2 * scale);
    }
    return lerp(clear, air.cloud_colour, saturated((air.cloud_cover - density) * air.cloud_sharpness));
}
