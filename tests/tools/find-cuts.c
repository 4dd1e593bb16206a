/* find-cuts WIDTH HEIGHT: prints the frames that start a shot, from yuv444p on stdin. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "frame/cuts.h"

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: find-cuts WIDTH HEIGHT\n", stderr);
        return STATUS_USAGE;
    }
    const PictureFormat format = {
        .width = (int)strtol(argv[1], NULL, 10), .height = (int)strtol(argv[2], NULL, 10), .depth = 8};
    const size_t plane = (size_t)format.width * (size_t)format.height;
    Error error = {0};
    uint8_t *samples = memory_new(3, plane, &error);
    if (!samples)
        return STATUS_FAILED;
    const Picture picture = {{samples, samples + plane, samples + 2 * plane},
                             {format.width, format.width, format.width}};
    CutDetector detector = {.threshold = CUTS_DEFAULT_THRESHOLD};
    int judged = 0;
    clock_t spent = 0;
    for (bool ended = false; !ended;) {
        ended = fread(samples, plane, 3, stdin) != 3;
        spent -= clock();
        if (!ended)
            cuts_push(&detector, &format, &picture);
        for (CutVerdict verdict; (verdict = cuts_next(&detector, ended)) != CUT_PENDING; judged++) {
            if (verdict == CUT_YES)
                printf("%d\n", judged);
        }
        spent += clock();
    }
    fprintf(stderr, "%d frames, %.2f ms of CPU each\n", judged,
            1e3 * (double)spent / CLOCKS_PER_SEC / judged);
    free(samples);
    return judged > 0 ? STATUS_OK : STATUS_FAILED;
}
