#include "route/synthetic.h"

#include "base/memory.h"
#include "frame/noise.h"
#include "model/synthetic.h"

static double blue(Size size, int x, int y)
{
    if (x % 16 == 0 || y % 16 == 0)
        return 1;
    const double dx = 2 * x + 1 - size.width;
    const double dy = 2 * y + 1 - size.height;
    const double radius = (size.width < size.height ? size.width : size.height) * 0.66;
    return dx * dx + dy * dy < radius * radius ? 0.875 : 0.125;
}

static void fill_colour(Size size, int x, int y, Half lanes[3])
{
    const double colour[] = {
        (x + 0.5) / size.width,
        (y + 0.5) / size.height * 0.5 + ((x / 8 + y / 8) % 2 ? 0.75 : 0.25) * 0.5,
        blue(size, x, y),
    };
    for (int c = 0; c < 3; c++)
        lanes[c] = (Half)centre(half_to_float(synthetic_half(colour[c])));
}

void synthetic_features(const Geometry *geometry, uint32_t seed, Half *features)
{
    static const Half constants[FEATURE_LANES] = {
        [3] = HALF_ONE,
        [11] = HALF_ONE,
        [12] = HALF_ONE,
        [13] = HALF_SIGN | HALF_ONE,
        [14] = HALF_SIGN | HALF_ONE,
    };
    const Size size = geometry->picture;
    for (int y = 0; y < geometry->field.height; y++) {
        for (int x = 0; x < geometry->field.width; x++, features += FEATURE_LANES) {
            memcpy(features, constants, sizeof constants);
            Draws draws = draws_start(noise_base(x, y, seed));
            for (int lane = 0; lane < 3; lane++)
                features[lane] = synthetic_half(draws_normal(&draws));
            const int sx = mirrored(x, size.width);
            const int sy = mirrored(y, size.height);
            fill_colour(size, sx, sy, features + 4);
            fill_colour(size, sx > 2 ? sx - 2 : 0, sy > 1 ? sy - 1 : 0, features + 7);
        }
    }
}

Half *synthetic_features_new(const Geometry *geometry, uint32_t seed, Error *error)
{
    Half *features = memory_new(size_area(geometry->field) * FEATURE_LANES, sizeof *features, error);
    if (features)
        synthetic_features(geometry, seed, features);
    else
        error_prefix(error, "a picture of %dx%d", geometry->picture.width, geometry->picture.height);
    return features;
}
