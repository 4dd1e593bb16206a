/* Two videos, by their decoded frames in order. */
#include "check/compare/diff_state.h"

#include <string.h>

#include "job/run/feed.h"

typedef struct {
    Feed feed;
    Picture picture;
    MediaItem *frame; /* NULL after the last */
} Side;

static bool open_side(Side *side, const DiffRequest *request, const char *path, Error *error)
{
    feed_init(&side->feed, path, request->settings, request->log, NULL);
    return feed_open(&side->feed, NULL, error) &&
           picture_open(&side->picture, &reader_info(side->feed.reader)->format, error);
}

static bool next_frame(Side *side, Error *error)
{
    do {
        item_free(side->frame);
        if (!feed_next(&side->feed, &side->frame, error))
            return false;
    } while (side->frame && !item_is_frame(side->frame));
    return true;
}

static bool alphas_differ(const PictureFormat *format, const Side sides[2])
{
    const PictureFormat plane = {format->width, format->height, PLANES_GREY, .depth = format->depth};
    ErrorSize size = {0};
    item_fill_alpha(sides[0].frame, &sides[0].picture);
    item_fill_alpha(sides[1].frame, &sides[1].picture);
    error_size_add(&size, 0, &plane, &sides[0].picture, &sides[1].picture);
    return size.frames > 0;
}

static void compare_frames(Diff *diff, const PictureFormat *format, const Side sides[2])
{
    static const Error in_colour = {STATUS_FAILED, "it is the first that differs"};
    static const Error in_alpha = {STATUS_FAILED, "it is the first that differs, in its alpha alone"};
    const int64_t index = item_index(sides[0].frame);
    const int64_t measured = diff->size.frames;
    item_fill_picture(sides[0].frame, &sides[0].picture);
    item_fill_picture(sides[1].frame, &sides[1].picture);
    error_size_add(&diff->size, index, format, &sides[0].picture, &sides[1].picture);
    if (diff->size.frames > measured)
        diff_count_frame(diff, index, &in_colour);
    else
        diff_count_frame(diff, index, alphas_differ(format, sides) ? &in_alpha : NULL);
}

static bool compare_sides(Diff *diff, Side sides[2], Error *error)
{
    const PictureFormat formats[2] = {reader_info(sides[0].feed.reader)->format,
                                      reader_info(sides[1].feed.reader)->format};
    if (!pictures_check_comparable(formats, diff->request->paths, error))
        return false;
    char texts[2][PICTURE_TEXT_SIZE];
    picture_describe(&formats[0], texts[0]);
    picture_describe(&formats[1], texts[1]);
    if (strcmp(texts[0], texts[1]) != 0)
        log_print(diff->request->log, LOG_WARNING, "the colour tags differ: \"%s\" and \"%s\"", texts[0],
                  texts[1]);
    bool ok = next_frame(&sides[0], error) && next_frame(&sides[1], error);
    while (ok && sides[0].frame && sides[1].frame) {
        compare_frames(diff, &formats[0], sides);
        ok = next_frame(&sides[0], error) && next_frame(&sides[1], error);
    }
    for (int side = 0; side < 2; side++) {
        for (; ok && sides[side].frame; diff->lone_frames[side]++)
            ok = next_frame(&sides[side], error);
    }
    return ok;
}

bool diff_videos(Diff *diff, Error *error)
{
    const DiffRequest *request = diff->request;
    if (!strcmp(request->paths[0], "-") && !strcmp(request->paths[1], "-"))
        return FAIL_WITH(error, STATUS_USAGE, "only one of the videos can come from standard input");
    Side sides[2] = {0};
    const bool ok = open_side(&sides[0], request, request->paths[0], error) &&
                    open_side(&sides[1], request, request->paths[1], error) &&
                    compare_sides(diff, sides, error);
    for (int side = 0; side < 2; side++) {
        item_free(sides[side].frame);
        picture_close(&sides[side].picture);
        feed_close(&sides[side].feed);
    }
    return ok;
}
