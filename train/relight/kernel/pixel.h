/* Renders one pixel in every way that training needs. */
#pragma once

#include "light.h"
#include "sky.h"

constexpr int EDGE_SAMPLES = 8;
constexpr float BLOB_DEPTH = 0.75F;

/* What one ray from the eye sees under plain shading. */
struct Sight {
    Ray ray;
    Hit hit;
    Surface surface;
    Scale scale;
    Direct direct;
    Vec shadowed; /* direct light, after the game's own shadows */
    Vec ambient;
    float clearness; /* the share of the surface that fog leaves */
};

PORTABLE Ray eye_ray(const View &view, float x, float y)
{
    const Vec sideways = view.right * (view.left + x) - view.up * (view.top + y);
    return {view.eye, normalised(view.forward * view.focal_length + sideways)};
}

/* The share of a surface's colour that the painted shadow leaves. */
PORTABLE float blob_shade(const View &view, Vec position)
{
    if (view.blob_radius <= 0)
        return 1;
    return 1 - BLOB_DEPTH * saturated(2 - 2 * length(position - view.blob_centre) / view.blob_radius);
}

PORTABLE Sight look(const World &world, const View &view, float x, float y)
{
    const Lighting &lighting = view.lighting;
    Sight sight = {};
    sight.ray = eye_ray(view, x, y);
    sight.hit = cast(world, sight.ray, LONGEST_RAY);
    if (sight.hit.instance == NOTHING)
        return sight;
    const float pixel_size = sight.hit.distance / view.focal_length;
    sight.surface = surface_at(world, sight.ray, sight.hit, pixel_size * exp2f(view.texture_bias));
    const Vec spot = sight.surface.position * view.stain_density;
    const float stain = saturated(2.2F * smooth_noise(spot.x + 0.7F * spot.y, spot.z - 0.7F * spot.y) - 0.6F);
    sight.surface.albedo = sight.surface.albedo * (1 - view.stain_depth * stain);
    sight.surface.albedo = sight.surface.albedo * blob_shade(view, sight.surface.position);
    sight.scale = {fminf(pixel_size * lighting.reach, LONGEST_REACH), 5e-4F + 0.1F * pixel_size};
    sight.direct = direct_light(lighting, sight.surface);
    sight.shadowed = sight.direct.light;
    if (lighting.has_shadows)
        sight.shadowed = hard_shadowed(world, sight.surface, sight.direct, sight.scale, LONGEST_RAY);
    sight.ambient = lighting.ambient * face_shade(lighting, sight.surface);
    sight.clearness = expf(-view.air.fog_density * sight.hit.distance);
    return sight;
}

/* The share of light on the surface that reaches the eye. */
PORTABLE Vec reflectance(const Sight &sight)
{
    return sight.surface.albedo * (sight.clearness * (1 - sight.surface.glow));
}

PORTABLE Vec added_light(const View &view, const Sight &sight, Vec sky)
{
    if (sight.hit.instance == NOTHING)
        return sky;
    const Surface &surface = sight.surface;
    const Vec halfway = normalised(sight.direct.direction - sight.ray.direction);
    const float highlight = surface.gloss * powf(saturated(dot(surface.normal, halfway)), 32);
    const Vec shine = sight.shadowed * highlight + surface.albedo * surface.glow;
    return lerp(view.air.fog_colour, shine, sight.clearness);
}

/* Point `index` of Roberts's R3 sequence (2018), which fills a cube evenly at any length. */
PORTABLE Vec even_point(int index, Vec start)
{
    const Vec point = start + Vec{0.8191725F, 0.6710436F, 0.5497005F} * (float)index;
    return {fraction(point.x), fraction(point.y), fraction(point.z)};
}

PORTABLE void add_geometry(Pixel &pixel, const View &view, const Sight &sight, float weight)
{
    const Vec back = sight.ray.direction * -1;
    const Vec right = normalised(cross(view.up, back));
    const Vec normal = sight.surface.normal;
    pixel.normal += Vec{dot(normal, right), dot(normal, cross(back, right)), dot(normal, back)} * weight;
    pixel.upness += normal.y * weight;
    pixel.log_depth += logf(sight.hit.distance) * weight;
    pixel.coverage += weight;
}

/* `rounds` paths start from each of the EDGE_SAMPLES places in the pixel. */
PORTABLE Pixel render_pixel(World world, const View &view, int x, int y, int rounds)
{
    world.scene_nodes += view.first_node;
    world.instances += view.first_instance;
    uint32_t random = scrambled(scrambled(view.seed + (uint32_t)y) + (uint32_t)x);
    const Vec start = {next_random(random), next_random(random), next_random(random)};
    const Sight centre = look(world, view, (float)x + 0.5F, (float)y + 0.5F);
    /* One colour for the whole pixel, so that anti-aliasing leaves the sky as it is. */
    const Vec sky = sky_colour(world, view.air, centre.ray.direction);
    const float weight = 1.0F / EDGE_SAMPLES;
    Pixel pixel = {};
    pixel.aliased_lit = reflectance(centre) * (centre.ambient + centre.shadowed);
    pixel.aliased_added = added_light(view, centre, sky);
    for (int edge = 0; edge < EDGE_SAMPLES; edge++) {
        const float across = ((float)edge + 0.5F) * weight;
        const float down = ((float)(edge * 5 % EDGE_SAMPLES) + 0.5F) * weight;
        Sight sight = look(world, view, (float)x + across, (float)y + down);
        /* As in multisampling, a face keeps the texel of the pixel's centre: textures stay as sharp. */
        if (sight.hit.instance == centre.hit.instance && sight.hit.part == centre.hit.part)
            sight.surface.albedo = centre.surface.albedo;
        pixel.added += (added_light(view, sight, sky) - pixel.aliased_added) * weight;
        if (sight.hit.instance == NOTHING)
            continue;
        Vec traced = {};
        Vec contact = {};
        for (int round = 0; round < rounds; round++) {
            const Vec spot = even_point(round * EDGE_SAMPLES + edge, start);
            const Sample direct =
                sample_direct(world, view.lighting, sight.surface, sight.direct, sight.scale, spot);
            const Sample ambient =
                sample_ambient(world, view.lighting, sight.surface, sight.scale, {spot.z, spot.x, 0}, random);
            traced += direct.light + ambient.light;
            contact += lerp(sight.shadowed, direct.light, direct.contact) +
                       lerp(sight.ambient, ambient.light, ambient.contact);
        }
        const Vec plain = sight.ambient + sight.shadowed;
        const float path_weight = weight / (float)rounds;
        pixel.smooth_lit += reflectance(sight) * plain * weight;
        pixel.contact_lit += reflectance(sight) * contact * path_weight;
        pixel.traced_lit += reflectance(sight) * traced * path_weight;
        pixel.plain_light += plain.y * weight;
        pixel.traced_light += traced.y * path_weight;
        add_geometry(pixel, view, sight, weight);
    }
    /* Summed as differences, so that open sky is the same in both pictures to the last bit. */
    pixel.added += pixel.aliased_added;
    return pixel;
}
