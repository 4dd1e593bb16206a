/*
 * motion-flow WIDTH HEIGHT [both]: reads luma pictures, and writes the vectors of each but the first. With
 * `both`, the same before rejection follow each picture's.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "frame/motion.c" /* NOLINT(bugprone-suspicious-include): to see inside the search */

/* The last estimate's vectors again, with none replaced by MOTION_NO_PAST. */
static void vectors_before_rejection(const MotionSearch *search, MotionVector *vectors)
{
    const MotionJob job = job_for(search, 1, 0);
    for (int y = 0; y < job.other.height; y++) {
        for (int x = 0; x < job.other.width; x++) {
            const ivec2 vector = spread(job, x / 2, y / 2).vector;
            *vectors++ = (MotionVector){(int16_t)vector.x, (int16_t)vector.y};
        }
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fputs("usage: motion-flow WIDTH HEIGHT [both]\n", stderr);
        return STATUS_USAGE;
    }
    const int width = (int)strtol(argv[1], NULL, 10);
    const int height = (int)strtol(argv[2], NULL, 10);
    const size_t kinds = argc == 4 ? 2 : 1;
    const size_t luma_size = (size_t)luma_stride(width) * (size_t)height;
    const size_t count = (size_t)width * (size_t)height;
    Error error = {0};
    uint8_t *luma = memory_new(2, luma_size, &error);
    MotionVector *vectors = memory_new(kinds * count, sizeof *vectors, &error);
    Pool *pool = pool_open(1, &error);
    MotionSearch *search = motion_open(width, height, &error);
    bool ok = luma && vectors && pool && search && fread(luma, luma_size, 1, stdin) == 1;
    while (ok && fread(luma + luma_size, luma_size, 1, stdin) == 1) {
        motion_estimate(search, pool, luma + luma_size, luma, vectors);
        if (kinds == 2)
            vectors_before_rejection(search, vectors + count);
        ok = fwrite(vectors, sizeof *vectors, kinds * count, stdout) == kinds * count;
        memcpy(luma, luma + luma_size, luma_size);
    }
    motion_close(search);
    pool_close(pool);
    free(vectors);
    free(luma);
    return ok ? STATUS_OK : STATUS_FAILED;
}
