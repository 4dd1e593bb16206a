/*
 * Filters headerless 8-bit 4:2:0 frames from standard input to standard output, with libnrfilter.
 *
 *     cc -o filter-raw filter-raw.c $(pkg-config --cflags --libs nrfilter)
 *     ffmpeg -i in.mp4 -f rawvideo -pix_fmt yuv420p - | ./filter-raw 1280 720 intensity 0.8 >out.yuv
 */
#include <stdio.h>
#include <stdlib.h>

#include <nrfilter/nrfilter.h>

static NrError error;

static void stop(const char *message)
{
    fprintf(stderr, "filter-raw: %s\n", message);
    exit(EXIT_FAILURE);
}

static NrStatus check(NrStatus status)
{
    if (status < 0)
        stop(error.message);
    return status;
}

static void print_warning(void *context, NrLogLevel level, const char *line)
{
    if (level == NR_LOG_WARNING)
        fprintf((FILE *)context, "filter-raw: %s\n", line);
}

/* `words` holds names and values of options in turn, and ends with NULL. */
static NrFilter *open_filter(const NrFormat *format, char **words)
{
    NrOptions *options = NULL;
    check(nr_options_open(&options, &error));
    check(nr_options_set_log(options, print_warning, stderr, &error));
    for (; *words; words += 2)
        check(nr_options_set(options, words[0], words[1], &error));
    NrFilter *filter = NULL;
    check(nr_filter_open(&filter, NULL, NULL, format, options, &error));
    nr_options_close(&options);
    return filter;
}

/* Three planes, end to end in one block of `size` bytes. */
static NrFrame new_frame(const NrFormat *format, size_t *size)
{
    const ptrdiff_t width = format->width;
    const ptrdiff_t chroma_width = (width + 1) / 2;
    const ptrdiff_t luma = width * format->height;
    const ptrdiff_t chroma = chroma_width * ((format->height + 1) / 2);
    *size = (size_t)(luma + 2 * chroma);
    char *bytes = malloc(*size);
    if (!bytes)
        stop("out of memory");
    return (NrFrame){.size = sizeof(NrFrame),
                     .planes = {bytes, bytes + luma, bytes + luma + chroma},
                     .strides = {width, chroma_width, chroma_width}};
}

static NrStatus write_result(NrFilter *filter, NrFrame *result, size_t size)
{
    const NrStatus status = check(nr_filter_receive(filter, result, &error));
    if (status == NR_OK && (fwrite(result->planes[0], size, 1, stdout) != 1 || fflush(stdout)))
        stop("cannot write the output");
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc % 2 == 0)
        stop("usage: filter-raw WIDTH HEIGHT [OPTION VALUE]...");
    const NrFormat format = {.size = sizeof format,
                             .width = (int)strtol(argv[1], NULL, 10),
                             .height = (int)strtol(argv[2], NULL, 10),
                             .layout = NR_LAYOUT_YUV420,
                             .depth = 8};
    NrFilter *filter = open_filter(&format, argv + 3);
    size_t size = 0;
    NrFrame source = new_frame(&format, &size);
    NrFrame result = new_frame(&format, &size);

    /* Receiving only when the filter is full keeps a GPU busy. */
    size_t got = 0;
    while ((got = fread(source.planes[0], 1, size, stdin)) == size)
        while (check(nr_filter_send(filter, &source, &error)) == NR_AGAIN)
            write_result(filter, &result, size);
    check(nr_filter_send(filter, NULL, &error));
    while (write_result(filter, &result, size) != NR_END)
        continue;

    nr_filter_close(&filter);
    free(source.planes[0]);
    free(result.planes[0]);
    if (got > 0 || ferror(stdin))
        stop("cannot read the whole of the last frame");
    return EXIT_SUCCESS;
}
