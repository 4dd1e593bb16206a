/* Finds what a ray hits: a hierarchy of instances, and in each a box or a hierarchy of triangles. */
#pragma once

#include "texture.h"

constexpr int STACK_DEPTH = 40;
constexpr int NOTHING = -1;

struct Ray {
    Vec origin, direction;
};

struct Hit {
    float distance;
    int instance;
    int part;   /* a triangle of the world, or the axis of a box's face */
    float a, b; /* the shares of a triangle's second and third vertex */
};

PORTABLE Vec to_local(const Instance &instance, Vec direction)
{
    const Vec *rows = instance.to_local;
    return {dot(rows[0], direction), dot(rows[1], direction), dot(rows[2], direction)};
}

PORTABLE float finite_inverse(float a)
{
    return 1 / copysignf(fmaxf(fabsf(a), 1e-12F), a);
}

PORTABLE Vec slopes_of(const Ray &ray)
{
    const Vec d = ray.direction;
    return {finite_inverse(d.x), finite_inverse(d.y), finite_inverse(d.z)};
}

/* For each axis, the distances at which a ray enters and leaves the bounds' slab. */
PORTABLE Bounds slab_distances(const Bounds &bounds, Vec origin, Vec slopes)
{
    const Vec to_low = (bounds.low - origin) * slopes;
    const Vec to_high = (bounds.high - origin) * slopes;
    return {lower(to_low, to_high), upper(to_low, to_high)};
}

PORTABLE float entry_distance(const Bounds &bounds, Vec origin, Vec slopes, float limit)
{
    const Bounds slabs = slab_distances(bounds, origin, slopes);
    const float entry = fmaxf(fmaxf(slabs.low.x, slabs.low.y), fmaxf(slabs.low.z, 0));
    const float exit = fminf(fminf(slabs.high.x, slabs.high.y), fminf(slabs.high.z, limit));
    return entry <= exit ? entry : ENDLESS;
}

/* Calls `visit` for each item that the ray may reach before hit.distance, which `visit` shortens. */
template <typename Visit> PORTABLE void walk(const Node *root, const Ray &ray, const Hit &hit, Visit visit)
{
    const Vec slopes = slopes_of(ray);
    int stack[STACK_DEPTH];
    int depth = 0;
    for (int next = 0;; next = stack[--depth]) {
        bool is_reached = true;
        /* Descending in a loop of its own keeps a GPU's threads in step. */
        while (is_reached && next >= 0) {
            const Node node = root[next];
            const float first = entry_distance(node.bounds[0], ray.origin, slopes, hit.distance);
            const float second = entry_distance(node.bounds[1], ray.origin, slopes, hit.distance);
            next = first <= second ? node.children[0] : node.children[1];
            if (fmaxf(first, second) < ENDLESS)
                stack[depth++] = first <= second ? node.children[1] : node.children[0];
            is_reached = fminf(first, second) < ENDLESS;
        }
        if (is_reached)
            visit(~next);
        if (depth == 0 || hit.distance < 0)
            return;
    }
}

PORTABLE void meet_box(int instance, const Ray &ray, Hit &hit)
{
    const Bounds slabs = slab_distances({{-0.5F, 0, -0.5F}, {0.5F, 1, 0.5F}}, ray.origin, slopes_of(ray));
    const float entry = fmaxf(fmaxf(slabs.low.x, slabs.low.y), slabs.low.z);
    const float exit = fminf(fminf(slabs.high.x, slabs.high.y), slabs.high.z);
    const float distance = entry > 0 ? entry : exit;
    const Vec planes = entry > 0 ? slabs.low : slabs.high;
    if (entry <= exit && distance > 0 && distance < hit.distance)
        hit = {distance, instance, distance == planes.x ? 0 : distance == planes.y ? 1 : 2, 0, 0};
}

PORTABLE Vertex vertex_at(const Face &face, float a, float b)
{
    const Vertex *v = face.vertices;
    const float rest = 1 - a - b;
    return {v[0].normal * rest + v[1].normal * a + v[2].normal * b,
            v[0].colour * rest + v[1].colour * a + v[2].colour * b, v[0].u * rest + v[1].u * a + v[2].u * b,
            v[0].v * rest + v[1].v * a + v[2].v * b};
}

/* Moeller and Trumbore's test (1997), with a margin that closes the cracks between triangles. */
PORTABLE void meet_triangle(const World &world, int instance, int part, const Ray &ray, Hit &hit)
{
    const float margin = 1e-4F;
    const Triangle triangle = world.triangles[part];
    const Vec offset = ray.origin - triangle.corner;
    const Vec across = cross(ray.direction, triangle.sides[1]);
    const Vec along = cross(offset, triangle.sides[0]);
    const float scale = finite_inverse(dot(triangle.sides[0], across));
    const float a = dot(offset, across) * scale;
    const float b = dot(ray.direction, along) * scale;
    const float distance = dot(triangle.sides[1], along) * scale;
    if (a < -margin || b < -margin || a + b > 1 + margin || distance <= 0 || distance >= hit.distance)
        return;
    const Material &material = world.instances[instance].material;
    if (material.is_cutout) {
        const Vertex vertex = vertex_at(world.faces[part], a, b);
        if (!is_opaque_at(world, material.side.texture, vertex.u, vertex.v))
            return;
    }
    hit = {distance, instance, part, a, b};
}

/* The nearest hit within `limit`. Local directions are not normalised, so distances stay in metres.
 * For a shadow any hit will do: the first ends the search, and its distance is not given. */
PORTABLE Hit cast(const World &world, const Ray &ray, float limit, bool is_any = false)
{
    Hit hit = {limit, NOTHING, 0, 0, 0};
    const auto settle = [&] { hit.distance = is_any && hit.instance != NOTHING ? -1 : hit.distance; };
    walk(world.scene_nodes, ray, hit, [&](int index) {
        const Instance &instance = world.instances[index];
        const Ray local = {to_local(instance, ray.origin - instance.position),
                           to_local(instance, ray.direction)};
        if (instance.first_node == BOX)
            meet_box(index, local, hit);
        else
            walk(world.mesh_nodes + instance.first_node, local, hit, [&](int triangle) {
                meet_triangle(world, index, instance.first_triangle + triangle, local, hit);
                settle();
            });
        settle();
    });
    return hit;
}
