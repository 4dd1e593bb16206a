#include "route/filter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "route/filter_backend.h"

enum { ROW_ALIGNMENT = 64 };

static bool open_network(Filter *filter, Error *error)
{
    Geometry geometry;
    if (!geometry_init(&geometry, filter->format.width, filter->format.height, error))
        return false;
    setup_network(&filter->setup, geometry.field.width, geometry.field.height, &filter->look,
                  filter->route->model->blend_scale);
    filter->network = network_open(filter->route, &geometry, PLAN_HEAD_ONLY, error);
    return filter->network != NULL;
}

static void measure(Filter *filter)
{
    const PictureFormat *format = &filter->format;
    FilterSizes *sizes = &filter->sizes;
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        const size_t row = (size_t)picture_plane_width(format, plane) * (size_t)picture_sample_bytes(format);
        sizes->plane_offsets[plane] = sizes->picture;
        sizes->strides[plane] = (row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
        sizes->picture += sizes->strides[plane] * (size_t)picture_plane_height(format, plane);
    }
    const size_t pixels = (size_t)format->width * (size_t)format->height;
    const size_t field = (size_t)filter->setup.field_width * (size_t)filter->setup.field_height;
    if (filter_steady_past(filter) == PAST_MOVED)
        sizes->vectors = pixels * sizeof(MotionVector);
    if (filter->look.history == HISTORY_MOTION)
        sizes->luma = (size_t)luma_stride(format->width) * (size_t)format->height;
    if (filter->look.history != HISTORY_OFF)
        sizes->history = pixels * sizeof(Texel);
    sizes->scratch = pixels * sizeof(Texel);
    sizes->features = field * FEATURE_LANES * sizeof(Half);
    sizes->head = field * OUTPUT_LANES * sizeof(Half);
}

static bool start(Filter *filter, Error *error)
{
    Look *look = &filter->look;
    const bool has_network = look->intensity != 0;
    if (!has_network)
        look->history = HISTORY_OFF;
    if (look->history == HISTORY_OFF)
        look->warmup = 0;
    if (!setup_init(&filter->setup, &filter->format, look, error) ||
        (has_network && !open_network(filter, error)))
        return false;
    measure(filter);
    filter->slots = memory_new((size_t)filter->slot_count, sizeof *filter->slots, error);
    return filter->slots && filter->backend->open(filter, error);
}

Filter *filter_open(Route *route, const PictureFormat *format, const Look *look, int slot_count, Error *error)
{
    Filter *filter = memory_new(1, sizeof *filter, error);
    if (!filter)
        return NULL;
    const bool is_on_gpu = route->info.kind == ROUTE_TENSOR || route->info.kind == ROUTE_SHADER;
    *filter = (Filter){.backend = is_on_gpu ? &vulkan_filter : &host_filter,
                       .route = route,
                       .format = *format,
                       .look = *look,
                       .slot_count = slot_count};
    if (start(filter, error))
        return filter;
    filter_close(filter);
    return NULL;
}

void filter_close(Filter *filter)
{
    if (!filter)
        return;
    filter->backend->close(filter);
    network_close(filter->network);
    free(filter->slots);
    free(filter);
}

Picture filter_picture(const Filter *filter, uint8_t *bytes)
{
    Picture picture = {0};
    for (int plane = 0; plane < picture_plane_count(&filter->format); plane++) {
        picture.planes[plane] = bytes + filter->sizes.plane_offsets[plane];
        picture.strides[plane] = (ptrdiff_t)filter->sizes.strides[plane];
    }
    return picture;
}

int filter_steady_past(const Filter *filter)
{
    if (filter->look.history == HISTORY_OFF)
        return PAST_NONE;
    return filter->look.history == HISTORY_STATIC ? PAST_IN_PLACE : PAST_MOVED;
}

const FilterSlot *filter_slot(const Filter *filter, int slot)
{
    return &filter->slots[slot];
}

bool filter_submit(Filter *filter, int slot, const FrameControl *control, Error *error)
{
    const bool is_reset = control->reset || !filter->has_history;
    const FrameWork work = {.past = is_reset ? PAST_NONE : filter_steady_past(filter),
                            .warmup = is_reset ? filter->look.warmup : 0,
                            .seed = filter->look.seed + (uint32_t)control->index};
    filter->has_history = true;
    return filter->backend->submit(filter, slot, &work, error);
}

bool filter_wait(Filter *filter, int slot, Error *error)
{
    return !filter->backend->wait || filter->backend->wait(filter, slot, error);
}

FilterTimes filter_times(const Filter *filter)
{
    return filter->times;
}

bool filter_read_network(Filter *filter, Half *features, Half *head, Error *error)
{
    if (!filter->network)
        return FAIL(error, "the network does not run with intensity 0");
    return filter->backend->read_network(filter, features, head, error);
}

size_t filter_state_size(const Filter *filter)
{
    return filter->sizes.history + filter->sizes.luma;
}

bool filter_save_state(Filter *filter, void *state, Error *error)
{
    uint8_t *bytes = state;
    return !filter->sizes.history ||
           filter->backend->save_state(filter, bytes, bytes + filter->sizes.history, error);
}

bool filter_load_state(Filter *filter, const void *state, Error *error)
{
    const uint8_t *bytes = state;
    filter->has_history = true;
    return !filter->sizes.history ||
           filter->backend->load_state(filter, bytes, bytes + filter->sizes.history, error);
}
