#include "check/compare/packed_picture.h"

#include <string.h>

static size_t row_size(const PictureFormat *format, int plane)
{
    return (size_t)picture_plane_width(format, plane) * (size_t)picture_sample_bytes(format);
}

static size_t plane_size(const PictureFormat *format, int plane)
{
    return row_size(format, plane) * (size_t)picture_plane_height(format, plane);
}

size_t packed_picture_size(const PictureFormat *format)
{
    size_t size = 0;
    for (int plane = 0; plane < picture_plane_count(format); plane++)
        size += plane_size(format, plane);
    return size;
}

Picture packed_picture_view(const PictureFormat *format, uint8_t *bytes)
{
    Picture picture = {0};
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        picture.planes[plane] = bytes;
        picture.strides[plane] = (ptrdiff_t)row_size(format, plane);
        bytes += plane_size(format, plane);
    }
    return picture;
}

void picture_copy(const PictureFormat *format, const Picture *to, const Picture *from)
{
    for (int plane = 0; plane < picture_plane_count(format); plane++)
        for (int y = 0; y < picture_plane_height(format, plane); y++)
            memcpy(to->planes[plane] + y * to->strides[plane], from->planes[plane] + y * from->strides[plane],
                   row_size(format, plane));
}
