/*
 * Filters headerless frames from standard input to standard output, through the public interface and in the
 * user's locale. The numbers are the members of NrFormat, in order.
 *
 *   library-filter WIDTH,HEIGHT,LAYOUT,DEPTH[,IS_FLOAT,RANGE,MATRIX,PRIMARIES,TRANSFER,CHROMA] [NAME
 * VALUE]...
 */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/host.h"

static NrFormat read_format(char *text)
{
    NrFormat format = {.size = sizeof format};
    int *const members[] = {&format.width,    &format.height,         &format.layout, &format.depth,
                            &format.is_float, &format.range,          &format.matrix, &format.primaries,
                            &format.transfer, &format.chroma_location};
    for (size_t i = 0; *text && i < sizeof members / sizeof *members; i++)
        *members[i] = (int)strtol(text + (i > 0), &text, 10);
    return format;
}

static NrStatus filter_all(NrFilter *filter, const NrFormat *format, NrError *error)
{
    NrFrame frame = packed_frame_new(format);
    const size_t size = packed_frame_size(format);
    NrStatus status = NR_AGAIN;
    while (status == NR_AGAIN) {
        frame.flags = 0;
        status = nr_filter_send(filter, fread(frame.planes[0], size, 1, stdin) ? &frame : NULL, error);
        while (status == NR_OK && (status = nr_filter_receive(filter, &frame, error)) == NR_OK)
            fwrite(frame.planes[0], size, 1, stdout);
    }
    free(frame.planes[0]);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !setlocale(LC_ALL, "")) {
        fputs("library-filter: the format or the locale is missing\n", stderr);
        return EXIT_FAILURE;
    }
    const NrFormat format = read_format(argv[1]);
    NrOptions *options = options_of((const char *const *)argv + 2);
    NrError error = {0};
    NrFilter *filter = NULL;
    const bool ok = nr_filter_open(&filter, NULL, NULL, &format, options, &error) == NR_OK &&
                    filter_all(filter, &format, &error) == NR_END;
    nr_filter_close(&filter);
    nr_options_close(&options);
    if (!ok)
        fprintf(stderr, "library-filter: %s\n", error.message);
    return ok && !fflush(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
