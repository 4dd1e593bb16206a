/*
 * Shows what the reader hands to a route.
 *
 *   media-probe files FILE    the files that a playlist names
 *   media-probe format FILE   how the samples are to be read
 *   media-probe planes FILE   the first picture's planes
 *   media-probe seek FILE N   seeks to every Nth frame, and fails unless all that follow are the right ones
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/terminal.h"
#include "media/losses.h"
#include "media/read/playlist.h"
#include "media/read/reader.h"

enum { MOST_FRAMES = 1000 };

static bool next_frame(Reader *reader, MediaItem **item, Error *error)
{
    while (reader_next(reader, item, error)) {
        if (!*item || item_is_frame(*item))
            return true;
        item_free(*item);
    }
    return false;
}

static bool print_format(const PictureFormat *format)
{
    static const char *const kinds[] = {"yuv", "rgb", "grey"};
    static const char *const transfers[] = {"sdr", "linear", "pq", "hlg"};
    return printf("%dx%d %s %d %s kr=%.4f %s red=%.3f site=%d,%d\n", format->width, format->height,
                  kinds[format->planes], format->depth, format->full_range ? "full" : "limited",
                  format->luma_red, transfers[format->transfer], format->red.x, format->chroma_site_x,
                  format->chroma_site_y) > 0;
}

static bool print_planes(Reader *reader, Error *error)
{
    const PictureFormat *format = &reader_info(reader)->format;
    uint8_t *bytes = memory_new((size_t)format->width * format->height, 3 * sizeof(float), error);
    MediaItem *item = NULL;
    const bool read = bytes && next_frame(reader, &item, error);
    if (read) {
        Picture picture = {0};
        size_t size = 0;
        for (int plane = 0; plane < picture_plane_count(format); plane++) {
            picture.planes[plane] = bytes + size;
            picture.strides[plane] = picture_plane_width(format, plane) * picture_sample_bytes(format);
            size += picture.strides[plane] * picture_plane_height(format, plane);
        }
        item_fill_picture(item, &picture);
        fwrite(bytes, 1, size, stdout);
    }
    item_free(item);
    free(bytes);
    return read;
}

static bool mark_frames(Reader *reader, FrameMark *marks, int *count, Error *error)
{
    for (*count = 0; *count < MOST_FRAMES; ++*count) {
        MediaItem *item = NULL;
        if (!next_frame(reader, &item, error))
            return false;
        if (!item)
            return true;
        const bool marked = item_mark(item, &marks[*count], error);
        item_free(item);
        if (!marked)
            return false;
    }
    return FAIL(error, "too many frames");
}

static bool check_seeks(Reader *whole, const char *path, const MediaOptions *media, int step, Error *error)
{
    FrameMark marks[MOST_FRAMES];
    FrameMark again[MOST_FRAMES];
    int count = 0;
    bool right = mark_frames(whole, marks, &count, error);
    for (int from = count - 1; right && from >= 0; from -= step) {
        Reader *reader = reader_open(path, media, &INPUT_DEFAULTS, &marks[from], error);
        int rest = 0;
        right = reader && mark_frames(reader, again, &rest, error) &&
                ((rest == count - from && !memcmp(again, marks + from, rest * sizeof *marks)) ||
                 FAIL(error, "the frames after a seek to frame %d differ", from));
        reader_close(reader);
    }
    return right;
}

static int print_files(const char *path, const Log *log)
{
    PathList files = {0};
    Error error = {0};
    if (!input_members(path, &files, &error))
        log_print(log, LOG_ERROR, "%s", error.message);
    for (size_t i = 0; i < files.count; i++)
        puts(files.paths[i]);
    path_list_clear(&files);
    return (int)error.status;
}

int main(int count, char **words)
{
    if (count < 3)
        return STATUS_USAGE;
    const bool seek = count == 4 && !strcmp(words[1], "seek");
    const Log log = terminal_log("media-probe", seek ? LOG_DETAIL : LOG_ERROR);
    MediaOptions media = {.start_number = MEDIA_NOT_GIVEN};
    Losses losses = LOSSES_NONE;
    media.log = &log;
    media.losses = &losses;
    media.sequence = true;
    if (!strcmp(words[1], "files"))
        return print_files(words[2], &log);
    media_start(&(Log){.level = LOG_ERROR});
    Error error = {0};
    Reader *reader = reader_open(words[2], &media, &INPUT_DEFAULTS, NULL, &error);
    bool done = false;
    if (reader && seek)
        done = check_seeks(reader, words[2], &media, (int)strtol(words[3], NULL, 10), &error);
    else if (reader)
        done = strcmp(words[1], "format") ? print_planes(reader, &error)
                                          : print_format(&reader_info(reader)->format);
    reader_close(reader);
    losses_release(&losses);
    if (!done)
        log_print(&log, LOG_ERROR, "%s", error.message);
    return done ? STATUS_OK : STATUS_FAILED;
}
