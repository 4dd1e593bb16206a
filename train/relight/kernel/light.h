/* The light on a surface: as a plain game shades it, and path traced. */
#pragma once

#include "surface.h"

constexpr float LONGEST_RAY = 1e4F;
constexpr float LONGEST_REACH = 40;
/* Shadows that the game did not cast come from a wide light, and only from this share of the reach: their
 * place could not be told from the picture otherwise. Widths are 1 - cos(half angle): 30 and 2 degrees. */
constexpr float ADDED_SHADOW_REACH = 0.6F;
constexpr float ADDED_SHADOW_WIDTH = 0.14F;
constexpr float SUN_SHADOW_WIDTH = 0.0008F;
constexpr float LAMP_SHADOW_WIDTH = 0.03F; /* at a metre: a lamp is half a metre across */
/* What lies within this share of the reach (30 pixels of 300) makes contact shadows. */
constexpr float CONTACT_REACH = 0.1F;
constexpr float GLOW_RADIANCE = 3;

struct Direct {
    Vec direction;
    float distance;
    Vec light; /* with nothing in the way */
};

/* Lengths that follow the size of a pixel at the surface that the eye sees. */
struct Scale {
    float reach;
    float clearance; /* at which rays start above a surface */
};

/* One sample of light, and how much of it is a contact shadow: 1 if its ray is blocked at once. */
struct Sample {
    Vec light;
    float contact;
};

PORTABLE Direct direct_light(const Lighting &lighting, const Surface &surface)
{
    Direct direct = {lighting.source, LONGEST_RAY, lighting.colour};
    if (lighting.lamp_range > 0) {
        const Vec to_lamp = lighting.source - surface.position;
        const float ranges = length(to_lamp) / lighting.lamp_range;
        direct = {normalised(to_lamp), length(to_lamp), lighting.colour * (1 / (1 + ranges * ranges))};
    }
    const float cosine = dot(surface.normal, direct.direction);
    direct.light = direct.light * saturated((cosine + lighting.wrap) / (1 + lighting.wrap));
    return direct;
}

PORTABLE float face_shade(const Lighting &lighting, const Surface &surface)
{
    return dot(surface.normal * surface.normal, lighting.face_shades);
}

/* A smoothed normal or a wide light can point a ray into its own surface; it is then mirrored out. */
PORTABLE Ray leaving(const Surface &surface, Vec direction, const Scale &scale)
{
    const float rise = dot(direction, surface.plane);
    if (rise < 0 && surface.is_foliage)
        return {surface.position - surface.plane * scale.clearance, direction};
    return {surface.position + surface.plane * scale.clearance,
            direction - surface.plane * (2 * fminf(rise, 0))};
}

PORTABLE bool is_turned_away(const Surface &surface, const Direct &direct)
{
    return !surface.is_foliage && dot(surface.plane, direct.direction) <= 0;
}

PORTABLE Vec hard_shadowed(const World &world, const Surface &surface, const Direct &direct,
                           const Scale &scale, float limit)
{
    if (direct.light.y <= 0 || is_turned_away(surface, direct))
        return {};
    const Ray ray = leaving(surface, direct.direction, scale);
    return cast(world, ray, fminf(direct.distance, limit), true).instance == NOTHING ? direct.light : Vec{};
}

PORTABLE float contact_share(const Hit &hit, const Scale &scale)
{
    return hit.instance == NOTHING ? 0 : saturated(2 - 2 * hit.distance / (CONTACT_REACH * scale.reach));
}

/* `spot` holds three even numbers from 0 to 1: two for the place on the light, one for the ray's length. */
PORTABLE Sample sample_direct(const World &world, const Lighting &lighting, const Surface &surface,
                              const Direct &direct, const Scale &scale, Vec spot)
{
    if (direct.light.y <= 0 || is_turned_away(surface, direct))
        return {lighting.has_shadows ? Vec{} : direct.light, 0};
    const float lamp_width = fminf(LAMP_SHADOW_WIDTH / (direct.distance * direct.distance), 0.1F);
    float width = lighting.lamp_range > 0 ? lamp_width : SUN_SHADOW_WIDTH;
    float limit = direct.distance;
    if (!lighting.has_shadows) {
        width = ADDED_SHADOW_WIDTH;
        limit = fminf(limit, ADDED_SHADOW_REACH * scale.reach * (0.25F + 0.75F * spot.z));
    }
    const Vec direction = about_axis(direct.direction, 1 - width * spot.x, spot.y);
    const Hit hit = cast(world, leaving(surface, direction, scale), limit, lighting.has_shadows);
    /* The soft edge of a cast shadow is half lit and half blocked; only both together are unbiased. */
    const float contact = lighting.has_shadows ? 1 : contact_share(hit, scale);
    return {hit.instance == NOTHING ? direct.light : Vec{}, contact};
}

/* One diffuse path. What it hits fades into sky light from a third of the reach on. */
PORTABLE Sample sample_ambient(const World &world, const Lighting &lighting, Surface surface,
                               const Scale &scale, Vec spot, uint32_t &random)
{
    const float shadow_limit = lighting.has_shadows ? LONGEST_RAY : ADDED_SHADOW_REACH * scale.reach;
    Sample sample = {};
    Vec carried = splat(face_shade(lighting, surface));
    for (int bounce = 0; bounce < lighting.bounces; bounce++) {
        const Ray ray = leaving(surface, about_axis(surface.normal, sqrtf(1 - spot.x), spot.y), scale);
        const Hit hit = cast(world, ray, scale.reach);
        const float solidity = saturated(1.5F * (1 - hit.distance / scale.reach));
        const Vec sky = lighting.ambient * (splat(1) + lighting.sky_tilt * ray.direction.y);
        sample.light += carried * sky * (1 - solidity);
        if (hit.instance == NOTHING)
            return sample;
        if (bounce == 0)
            sample.contact = contact_share(hit, scale);
        surface = surface_at(world, ray, hit, LONGEST_RAY);
        carried = carried * surface.albedo * solidity;
        const Vec direct =
            hard_shadowed(world, surface, direct_light(lighting, surface), scale, shadow_limit);
        /* A cut-out that glows is a sprite, whose light is painted on. It is no lamp. */
        const float glow = surface.is_foliage ? 0 : GLOW_RADIANCE * surface.glow;
        sample.light += carried * (direct + splat(glow));
        spot.x = next_random(random);
        spot.y = next_random(random);
    }
    sample.light += carried * lighting.ambient * lighting.tail;
    return sample;
}
