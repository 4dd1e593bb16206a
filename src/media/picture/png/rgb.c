#include "media/picture/png/rgb.h"

#include <png.h>
#include <stdlib.h>

#include "base/memory.h"

uint8_t *rgb_to_png(const uint8_t *rgb, int width, int height, size_t *size, Error *error)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGB};
    png_alloc_size_t room = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *bytes = memory_new(room, 1, error);
    if (!bytes)
        return NULL;
    if (!png_image_write_to_memory(&image, bytes, &room, 0, rgb, 0, NULL)) {
        error_set(error, STATUS_FAILED, "cannot make a PNG: %s", image.message);
        free(bytes);
        return NULL;
    }
    *size = room;
    return bytes;
}

static bool read_rgb(png_image *image, const void *bytes, size_t size, uint8_t *rgb, Error *error)
{
    const png_image wanted = *image;
    if (!png_image_begin_read_from_memory(image, bytes, size))
        return FAIL(error, "not a sound PNG: %s", image->message);
    if (image->width != wanted.width || image->height != wanted.height)
        return FAIL(error, "the picture is %ux%u, not %ux%u", image->width, image->height, wanted.width,
                    wanted.height);
    image->format = PNG_FORMAT_RGB;
    return png_image_finish_read(image, NULL, rgb, 0, NULL) ||
           FAIL(error, "not a sound PNG: %s", image->message);
}

uint8_t *rgb_from_png(const void *bytes, size_t size, int width, int height, Error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height};
    uint8_t *rgb = memory_new((size_t)width * height, 3, error);
    if (rgb && !read_rgb(&image, bytes, size, rgb, error)) {
        free(rgb);
        rgb = NULL;
    }
    png_image_free(&image);
    return rgb;
}
