#include "media/pixel/bilevel.h"

#include <string.h>

void bilevel_from_grey(AVFrame *to, const AVFrame *from)
{
    for (ptrdiff_t y = 0; y < to->height; y++) {
        uint8_t *bits = to->data[0] + y * to->linesize[0];
        memset(bits, 0, (to->width + 7) / 8);
        for (int x = 0; x < to->width; x++) {
            const bool is_white = from->data[0][y * from->linesize[0] + x] > INT8_MAX;
            bits[x / 8] |= (is_white == (to->format == AV_PIX_FMT_MONOBLACK)) << (7 - x % 8);
        }
    }
}
