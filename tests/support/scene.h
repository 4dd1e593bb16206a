/* Endless textured scenes that a test can film from any position, between pixels too. */
#ifndef NR_TESTS_SUPPORT_SCENE_H
#define NR_TESTS_SUPPORT_SCENE_H

#include <stdint.h>

typedef struct {
    uint32_t scene;
    double finest;     /* the size of the smallest detail, in pixels; five coarser octaves lie on top of it */
    double x, y;       /* where the top left pixel is in the scene */
    double gain, lift; /* the brightness becomes `gain * brightness + lift`, and is clipped */
    double noise;      /* a standard deviation */
    uint32_t noise_seed;
} Camera;

static inline Camera camera_on(uint32_t scene)
{
    return (Camera){.scene = scene, .finest = 3, .gain = 1};
}

void camera_film(const Camera *camera, int width, int height, int stride, uint8_t *luma);

#endif
