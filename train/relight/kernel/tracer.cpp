/* The functions that tracer.py calls. With nvcc, `render` takes pointers to the GPU's memory. */
#include <cstddef>

#include "hierarchy.h"
#include "pixel.h"

extern "C" {
/* So that tracer.py can check its own declarations. */
extern const size_t record_sizes[] = {sizeof(Node),     sizeof(Triangle), sizeof(Face),
                                      sizeof(Instance), sizeof(View),     sizeof(Pixel)};

void build_nodes(const Bounds *items, int count, Node *nodes)
{
    build_hierarchy(items, count, nodes);
}
}

#ifdef __CUDACC__
constexpr int TILE_WIDTH = 8, TILE_HEIGHT = 16; /* a warp covers 8x4 pixels, whose rays are alike */

__global__ void __launch_bounds__(TILE_WIDTH *TILE_HEIGHT, 4)
    render_tiles(World world, const View *views, int width, int height, int rounds, Pixel *pixels)
{
    const int x = blockIdx.x * TILE_WIDTH + threadIdx.x;
    const int y = blockIdx.y * TILE_HEIGHT + threadIdx.y;
    if (x < width && y < height)
        pixels[((size_t)blockIdx.z * height + y) * width + x] =
            render_pixel(world, views[blockIdx.z], x, y, rounds);
}
#endif

/* Returns an error's text, or null. On a GPU it only queues the work, on `stream`. */
extern "C" const char *render(const World *world, const View *views, int count, int width, int height,
                              int rounds, Pixel *pixels, [[maybe_unused]] void *stream)
{
#ifdef __CUDACC__
    const dim3 tiles((width + TILE_WIDTH - 1) / TILE_WIDTH, (height + TILE_HEIGHT - 1) / TILE_HEIGHT, count);
    render_tiles<<<tiles, dim3(TILE_WIDTH, TILE_HEIGHT), 0, (cudaStream_t)stream>>>(*world, views, width,
                                                                                    height, rounds, pixels);
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
#else
    for (int view = 0; view < count; view++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                *pixels++ = render_pixel(*world, views[view], x, y, rounds);
    return nullptr;
#endif
}
