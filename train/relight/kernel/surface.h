/* The shape and colour of what a ray has hit. */
#pragma once

#include "rays.h"

struct Surface {
    Vec position;
    Vec plane;  /* the true normal, on the ray's side */
    Vec normal; /* for shading */
    Vec albedo;
    float gloss, glow;
    bool is_foliage; /* lit from both sides */
};

PORTABLE Vec normal_to_world(const Instance &instance, Vec normal)
{
    const Vec *rows = instance.to_local;
    return normalised(rows[0] * normal.x + rows[1] * normal.y + rows[2] * normal.z);
}

PORTABLE Vec facing(Vec normal, Vec side)
{
    return dot(normal, side) < 0 ? normal * -1 : normal;
}

/* Projects the texture along the local axis that is nearest to the normal, so it moves with the object. */
PORTABLE Vec projected_colour(const World &world, const Instance &instance, int texture, Vec position,
                              Vec local_plane, float level)
{
    const Vec local = to_local(instance, position - instance.position);
    const Vec at = (local + Vec{0.5F, 0, 0.5F}) * instance.repeats;
    const Vec leaning = local_plane * local_plane;
    const Vec area = {instance.repeats.y * instance.repeats.z, instance.repeats.x * instance.repeats.z,
                      instance.repeats.x * instance.repeats.y};
    const Vec seen = leaning * area * area;
    const bool is_level = seen.y >= fmaxf(seen.x, seen.z);
    const float u = is_level || seen.z > seen.x ? at.x : at.z;
    const float v = is_level ? at.z : -at.y;
    const Material &material = instance.material;
    return lerp(texture_colour(world, texture, 0, 0, LAST_LEVEL, true),
                texture_colour(world, texture, u, v, level, material.is_pixelated), material.contrast);
}

/* How many repeats of its own texture a triangle has in one local unit. */
PORTABLE float own_density(const Face &face, Vec local_plane)
{
    const Vertex *v = face.vertices;
    const float area = (v[1].u - v[0].u) * (v[2].v - v[0].v) - (v[2].u - v[0].u) * (v[1].v - v[0].v);
    return sqrtf(fabsf(area) / fmaxf(length(local_plane), 1e-18F));
}

/* `footprint` is the width of the ray where it hits, which chooses the mipmap. */
PORTABLE Surface surface_at(const World &world, const Ray &ray, const Hit &hit, float footprint)
{
    const Instance &instance = world.instances[hit.instance];
    const Material &material = instance.material;
    const bool is_box = instance.first_node == BOX;
    Vec local_plane = {(float)(hit.part == 0), (float)(hit.part == 1), (float)(hit.part == 2)};
    Vertex vertex = {local_plane, splat(1), 0, 0};
    int own_texture = NO_TEXTURE;
    if (!is_box) {
        local_plane = cross(world.triangles[hit.part].sides[0], world.triangles[hit.part].sides[1]);
        vertex = vertex_at(world.faces[hit.part], hit.a, hit.b);
        own_texture = material.is_cutout ? material.side.texture : world.faces[hit.part].texture;
    }
    const Vec plane = facing(normal_to_world(instance, local_plane), ray.direction * -1);
    const Vec normal = normal_to_world(instance, vertex.normal);
    Surface surface = {ray.origin + ray.direction * hit.distance,
                       plane,
                       material.is_cutout ? normal : facing(normal, plane),
                       vertex.colour,
                       material.gloss,
                       material.glow,
                       material.is_cutout != 0};
    /* At a slant, the geometric mean of the footprint's two widths, as modest anisotropic filtering gives. */
    const float texels = TEXTURE_SIDE * footprint / sqrtf(fmaxf(-dot(plane, ray.direction), 0.02F));
    const Paint &paint = surface.normal.y > 0.75F ? material.top : material.side;
    Vec colour = splat(1);
    if (own_texture != NO_TEXTURE) {
        const float density = own_density(world.faces[hit.part], local_plane) * length(instance.to_local[1]);
        colour = texture_colour(world, own_texture, vertex.u, vertex.v, log2f(texels * density), false);
    } else if (paint.texture != NO_TEXTURE) {
        colour = projected_colour(world, instance, paint.texture, surface.position, normalised(local_plane),
                                  log2f(texels * material.density));
    }
    surface.albedo = lower(surface.albedo * colour * paint.tint, splat(1));
    return surface;
}
