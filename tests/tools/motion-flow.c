/*
 * motion-flow WIDTH HEIGHT: reads two luma pictures, the earlier first, and writes the later one's vectors,
 * and then the same before rejection.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "frame/motion.h"

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: motion-flow WIDTH HEIGHT\n", stderr);
        return STATUS_USAGE;
    }
    const int width = (int)strtol(argv[1], NULL, 10);
    const int height = (int)strtol(argv[2], NULL, 10);
    const size_t luma_size = (size_t)luma_stride(width) * (size_t)height;
    const size_t count = (size_t)width * (size_t)height;
    Error error = {0};
    uint8_t *luma = memory_new(2, luma_size, &error);
    MotionVector *vectors = memory_new(2 * count, sizeof *vectors, &error);
    Pool *pool = pool_open(0, &error);
    MotionSearch *search = motion_open(width, height, &error);
    bool ok = luma && vectors && pool && search && fread(luma, luma_size, 2, stdin) == 2;
    if (ok) {
        motion_estimate(search, pool, luma + luma_size, luma, vectors);
        motion_before_rejection(search, pool, vectors + count);
        ok = fwrite(vectors, sizeof *vectors, 2 * count, stdout) == 2 * count;
    }
    motion_close(search);
    pool_close(pool);
    free(vectors);
    free(luma);
    return ok ? STATUS_OK : STATUS_FAILED;
}
