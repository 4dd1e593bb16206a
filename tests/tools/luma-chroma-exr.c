/* Usage: luma-chroma-exr FILE RED GREEN BLUE. Writes one colour as Y, RY and BY, which no tool of OpenEXR's
 * does. */
#include <stdlib.h>

#if HAVE_OPENEXR
#include <ImfCRgbaFile.h>

enum { SIDE = 32 };

int main(int count, char **arguments)
{
    ImfRgba pixel = {0};
    if (count != 5)
        return 2;
    ImfFloatToHalf(strtof(arguments[2], NULL), &pixel.r);
    ImfFloatToHalf(strtof(arguments[3], NULL), &pixel.g);
    ImfFloatToHalf(strtof(arguments[4], NULL), &pixel.b);
    ImfHeader *header = ImfNewHeader();
    ImfHeaderSetDisplayWindow(header, 0, 0, SIDE - 1, SIDE - 1);
    ImfHeaderSetDataWindow(header, 0, 0, SIDE - 1, SIDE - 1);
    ImfOutputFile *file = ImfOpenOutputFile(arguments[1], header, IMF_WRITE_YC);
    ImfDeleteHeader(header);
    return !(file && ImfOutputSetFrameBuffer(file, &pixel, 0, 0) && ImfOutputWritePixels(file, SIDE) &&
             ImfCloseOutputFile(file));
}
#else
int main(void)
{
    return EXIT_FAILURE;
}
#endif
