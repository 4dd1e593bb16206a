#include "tests/support/host.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/scene.h"
#include "tests/support/scratch.h"

/* The first plane has `first_samples` for each pixel, and the others `later_samples` for each block. */
static const struct {
    int planes, first_samples, later_samples, block_width, block_height;
} layouts[] = {
    [NR_LAYOUT_YUV444] = {3, 1, 1, 1, 1},     [NR_LAYOUT_YUV422] = {3, 1, 1, 2, 1},
    [NR_LAYOUT_YUV420] = {3, 1, 1, 2, 2},     [NR_LAYOUT_YUV440] = {3, 1, 1, 1, 2},
    [NR_LAYOUT_YUV411] = {3, 1, 1, 4, 1},     [NR_LAYOUT_YUV410] = {3, 1, 1, 4, 4},
    [NR_LAYOUT_RGB_PLANAR] = {3, 1, 1, 1, 1}, [NR_LAYOUT_GREY] = {1, 1, 0, 1, 1},
    [NR_LAYOUT_RGB] = {1, 3, 0, 1, 1},        [NR_LAYOUT_BGR] = {1, 3, 0, 1, 1},
    [NR_LAYOUT_RGBA] = {1, 4, 0, 1, 1},       [NR_LAYOUT_BGRA] = {1, 4, 0, 1, 1},
    [NR_LAYOUT_YUYV] = {1, 2, 0, 1, 1},       [NR_LAYOUT_UYVY] = {1, 2, 0, 1, 1},
    [NR_LAYOUT_NV12] = {2, 1, 2, 2, 2},       [NR_LAYOUT_P010] = {2, 1, 2, 2, 2},
};

static size_t divide_up(int length, int piece)
{
    return (size_t)((length + piece - 1) / piece);
}

PlaneShape plane_shape(const NrFormat *format, int plane)
{
    const int kind = format->layout;
    const size_t bytes = divide_up(format->depth, 8);
    if (plane >= layouts[kind].planes)
        return (PlaneShape){0};
    if (plane == 0)
        return (PlaneShape){(size_t)format->width * layouts[kind].first_samples * bytes, format->height};
    return (PlaneShape){divide_up(format->width, layouts[kind].block_width) * layouts[kind].later_samples *
                            bytes,
                        divide_up(format->height, layouts[kind].block_height)};
}

size_t packed_frame_size(const NrFormat *format)
{
    size_t size = 0;
    for (int plane = 0; plane < 4; plane++)
        size += plane_shape(format, plane).row_bytes * plane_shape(format, plane).rows;
    return size;
}

NrFrame packed_frame_new(const NrFormat *format)
{
    NrFrame frame = {.size = sizeof frame};
    const size_t size = packed_frame_size(format);
    uint8_t *next = size > 0 ? malloc(size) : NULL;
    if (!next)
        abort();
    for (int plane = 0; plane < 4; plane++) {
        const PlaneShape shape = plane_shape(format, plane);
        frame.planes[plane] = next;
        frame.strides[plane] = (ptrdiff_t)shape.row_bytes;
        next += shape.row_bytes * shape.rows;
    }
    return frame;
}

NrOptions *options_of(const char *const *words)
{
    NrError error;
    NrOptions *options = NULL;
    NrStatus status = nr_options_open(&options, &error);
    for (; status == NR_OK && *words; words += 2)
        status = nr_options_set(options, words[0], words[1], &error);
    if (status != NR_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    return options;
}

int enter_with_model(void **state)
{
    char *const command[] = {"make-model", "shallow", "shallow", NULL};
    pid_t child = 0;
    int status = 0;
    if (scratch_enter(state) || posix_spawnp(&child, command[0], NULL, NULL, command, environ) ||
        waitpid(child, &status, 0) < 0)
        return -1;
    return status;
}

NrFormat film_format(void)
{
    return (NrFormat){.size = sizeof(NrFormat),
                      .width = FILM_WIDTH,
                      .height = FILM_HEIGHT,
                      .layout = NR_LAYOUT_GREY,
                      .depth = 8};
}

bool film_cuts_at(int index)
{
    return index == 3 || index == 20 || index == 24 || index == 47;
}

FilmFrame film_source(int index)
{
    uint32_t scene = 0;
    for (int earlier = 0; earlier <= index; earlier++)
        scene += film_cuts_at(earlier);
    Camera camera = camera_on(scene);
    camera.x = 0.75 * index;
    FilmFrame frame = {.index = index};
    camera_film(&camera, FILM_WIDTH, FILM_HEIGHT, FILM_WIDTH, (uint8_t *)frame.samples);
    return frame;
}

NrFrame film_view(FilmFrame *frame)
{
    return (NrFrame){
        .size = sizeof(NrFrame), .planes = {frame->samples}, .strides = {FILM_WIDTH}, .flags = frame->flags};
}

static NrStatus receive_one(NrFilter *filter, FilmFrame *results)
{
    FilmFrame result = {0};
    NrFrame view = film_view(&result);
    const NrStatus status = nr_filter_receive(filter, &view, NULL);
    result.index = view.index;
    result.flags = view.flags;
    if (status == NR_OK)
        results[view.index] = result;
    return status;
}

NrStatus film_receive_all(NrFilter *filter, FilmFrame *results)
{
    NrStatus status = NR_OK;
    while (status == NR_OK)
        status = receive_one(filter, results);
    return status;
}

NrStatus film_run(NrFilter *filter, int first, int end, FilmFrame *results)
{
    for (int index = first; index < end;) {
        FilmFrame source = film_source(index);
        const NrFrame view = film_view(&source);
        NrStatus status = nr_filter_send(filter, &view, NULL);
        if (status == NR_AGAIN)
            status = receive_one(filter, results);
        else
            index++;
        if (status != NR_OK)
            return status;
    }
    const NrStatus status = nr_filter_send(filter, NULL, NULL);
    return status == NR_OK ? film_receive_all(filter, results) : status;
}
