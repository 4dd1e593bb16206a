#include "media/picture/gif/palette.h"

#include <string.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

enum { SLOT_BITS = 10, SLOT_COUNT = 1 << SLOT_BITS };

/* `slots` is a hash table of places in the palette, from 1. Returns -1 if the palette is full. */
static int place_of(Palette *palette, uint16_t slots[SLOT_COUNT], uint32_t colour)
{
    uint32_t slot = colour * 0x9e3779b1U >> (32 - SLOT_BITS); /* 2^32 over the golden ratio */
    while (slots[slot] && palette->colours[slots[slot] - 1] != colour)
        slot = (slot + 1) % SLOT_COUNT;
    if (!slots[slot] && palette->count < AVPALETTE_COUNT) {
        palette->colours[palette->count++] = colour;
        slots[slot] = palette->count;
    }
    return slots[slot] - 1;
}

bool palette_take_exactly(Palette *palette, const AVFrame *frame, bool needs_clear)
{
    uint16_t slots[SLOT_COUNT] = {0};
    uint8_t *index = palette->indices;
    palette->count = 0;
    if (needs_clear)
        place_of(palette, slots, 0);
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        const uint32_t *row = (const void *)(frame->data[0] + y * frame->linesize[0]);
        for (int x = 0; x < frame->width; x++) {
            const int place = place_of(palette, slots, row[x]);
            if (place < 0)
                return false;
            *index++ = place;
        }
    }
    return true;
}

/* Without dither, which would put noise back, and make it crawl from frame to frame. */
static int run_graph(AVFilterGraph *graph, const AVFrame *frame, AVFrame *fitted)
{
    char text[256];
    snprintf(text, sizeof text,
             "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=1,split[a][b];[a]palettegen[palette];"
             "[b][palette]paletteuse=dither=none,buffersink@out",
             frame->width, frame->height, frame->format);
    AVFilterInOut *inputs = NULL;
    AVFilterInOut *outputs = NULL;
    graph->nb_threads = 1;
    int code = avfilter_graph_parse2(graph, text, &inputs, &outputs);
    if (code >= 0)
        code = avfilter_graph_config(graph, NULL);
    if (code >= 0)
        code = av_buffersrc_write_frame(avfilter_graph_get_filter(graph, "buffer@in"), frame);
    if (code >= 0)
        code = av_buffersrc_close(avfilter_graph_get_filter(graph, "buffer@in"), 1, 0);
    return code < 0 ? code
                    : av_buffersink_get_frame(avfilter_graph_get_filter(graph, "buffersink@out"), fitted);
}

bool palette_fit(Palette *palette, const AVFrame *frame, Error *error)
{
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFrame *fitted = av_frame_alloc();
    const bool made = libav_had_memory(graph && fitted, error) &&
                      libav_check(run_graph(graph, frame, fitted), NULL, "cannot fit a palette", error);
    if (made) {
        palette->count = AVPALETTE_COUNT;
        memcpy(palette->colours, fitted->data[1], AVPALETTE_SIZE);
        palette->colours[AVPALETTE_COUNT - 1] = 0;
        for (ptrdiff_t y = 0; y < frame->height; y++)
            memcpy(palette->indices + y * frame->width, fitted->data[0] + y * fitted->linesize[0],
                   frame->width);
    }
    av_frame_free(&fitted);
    avfilter_graph_free(&graph);
    return made;
}
