#include "media/picture/avif/library.h"

#include <libavutil/cpu.h>

bool avif_check(avifResult result, const avifDiagnostics *diagnostics, Error *error)
{
    const char *detail = diagnostics ? diagnostics->error : "";
    return result == AVIF_RESULT_OK ||
           FAIL(error, "AVIF: %s%s%s", avifResultToString(result), *detail ? ": " : "", detail);
}

CodedPlanes avif_planes(const avifImage *image)
{
    static const enum AVChromaLocation sitings[4] = {
        [AVIF_CHROMA_SAMPLE_POSITION_VERTICAL] = AVCHROMA_LOC_LEFT,
        [AVIF_CHROMA_SAMPLE_POSITION_COLOCATED] = AVCHROMA_LOC_TOPLEFT,
    };
    /* libav and libavif both number their tags as ITU-T H.273 does. */
    CodedPlanes coded = {.colour = {image->matrixCoefficients,
                                    image->yuvRange == AVIF_RANGE_FULL ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG,
                                    image->colorPrimaries, image->transferCharacteristics,
                                    sitings[image->yuvChromaSamplePosition & 3]}};
    avifPixelFormatInfo format;
    avifGetPixelFormatInfo(image->yuvFormat, &format);
    const int width = (int)image->width;
    const int height = (int)image->height;
    const int depth = (int)image->depth;
    for (int plane = 0; plane < (format.monochrome ? 1 : 3); plane++)
        coded.planes[plane] =
            samples_of_plane(image->yuvPlanes[plane], image->yuvRowBytes[plane],
                             AV_CEIL_RSHIFT(width, plane ? format.chromaShiftX : 0),
                             AV_CEIL_RSHIFT(height, plane ? format.chromaShiftY : 0), depth, (depth + 7) / 8);
    coded.planes[ALPHA_PLANE] =
        samples_of_plane(image->alphaPlane, image->alphaRowBytes, width, height, depth, (depth + 7) / 8);
    return coded;
}

int avif_orientation(int turns, int mirror)
{
    static const int orientations[4][3] = {{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}};
    return orientations[turns & 3][mirror + 1];
}

int avif_threads(const MediaOptions *media)
{
    /* One thread gives other bytes than several do. */
    return FFMAX(2, FFMIN(media->threads ? media->threads : av_cpu_count(), MOST_FRAME_THREADS));
}
