/* What the tracer reads and writes. tracer.py declares the same records. Lengths are metres, and y is up. */
#pragma once

#include "vector.h"

struct Bounds {
    Vec low, high;
};

/* Of a bounding volume hierarchy. A child is a node, counted from the root, or ~item. The alignment lets a
 * GPU load it in four pieces. */
struct alignas(16) Node {
    Bounds bounds[2];
    int children[2];
};

struct alignas(16) Triangle {
    Vec corner, sides[2];
};

struct Vertex {
    Vec normal, colour;
    float u, v;
};

/* What only shading needs of a triangle. */
struct Face {
    Vertex vertices[3];
    int texture;
};

constexpr int NO_TEXTURE = -1;

struct Paint {
    Vec tint;
    int texture;
};

struct Material {
    Paint side, top; /* `top` covers what faces up */
    float density;   /* repeats of the texture in a metre */
    float contrast;  /* 0 leaves the texture's mean colour */
    float gloss, glow;
    int is_pixelated;
    int is_cutout; /* foliage: side.texture follows the mesh's coordinates, and its alpha cuts holes */
};

/* As an instance's first_node: no mesh, but the box from (-0.5, 0, -0.5) to (0.5, 1, 0.5). */
constexpr int BOX = -1;

struct alignas(16) Instance {
    Vec to_local[3]; /* rows */
    Vec position;
    int first_node, first_triangle;
    Vec repeats; /* of the texture along each local unit */
    Material material;
};

struct Lighting {
    Vec source; /* the direction of the sun, or the position of a lamp */
    Vec colour;
    float lamp_range; /* at which a lamp has half its strength; 0 for the sun */
    float wrap;       /* how far direct light reaches round to the dark side, in cosines */
    int has_shadows;  /* in the plain picture */
    Vec ambient;
    Vec face_shades; /* ambient light on faces along x, y and z, as voxel games dim it */
    Vec sky_tilt;    /* traced sky light is ambient * (1 + sky_tilt * direction.y) */
    float reach;     /* of traced rays, in pixels: the network sees no further */
    int bounces;
    float tail; /* the share of ambient light that stands for all later bounces */
};

struct Air {
    Vec horizon, zenith, cloud_colour;
    float cloud_cover, cloud_sharpness;
    int has_blocky_clouds;
    int backdrop;          /* a texture that replaces the sky */
    Vec nadir;             /* the colour that it fades to below the horizon, where it can pass for ground */
    float nadir_steepness; /* 0 for none */
    Vec fog_colour;
    float fog_density; /* for each metre */
};

/* One picture to render. */
struct View {
    Vec eye, right, up, forward;
    float focal_length; /* in pixels */
    float left, top;    /* of the picture, in pixels from the optical axis */
    float texture_bias; /* in mipmap levels */
    int first_node, first_instance;
    uint32_t seed;
    float stain_depth, stain_density; /* of dark patches in all paint, which are no shadows; to a metre */
    Vec blob_centre;                  /* of a round shadow that the game paints, which is kept */
    float blob_radius;
    Lighting lighting;
    Air air;
};

struct World {
    const uint32_t *texels;
    const Node *mesh_nodes;
    const Triangle *triangles;
    const Face *faces;
    const Node *scene_nodes;
    const Instance *instances;
};

/* A pixel's colour is lit * exposure + added. The added part (sky, fog, gloss, glow) is never relit. */
struct Pixel {
    Vec aliased_lit, aliased_added; /* plain shading at the pixel's centre */
    Vec smooth_lit, added;          /* plain shading, anti-aliased, as is all that follows */
    Vec contact_lit;                /* traced where something is very near, and plain elsewhere */
    Vec traced_lit;
    Vec normal; /* to the right, up, and towards the eye */
    float upness, log_depth;
    float coverage;                  /* 0 where there is only sky */
    float plain_light, traced_light; /* green, before the surface's colour */
};
