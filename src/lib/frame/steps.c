/* Runs the steps of compose.h and colour.h over rows on the CPU. The shaders in shaders/frame do the same. */
#include "frame/steps.h"

#include "frame/still.h"
#include "frame/stores.h"
#include "frame/usual.h"

static void store_luma(Frame frame, int x, int y)
{
    frame->luma[raster_index(luma_stride(frame->setup.view_width), x, y)] = (uint8_t)luma_at(frame, x, y);
}

static void store_features_at(Frame frame, int x, int y)
{
    store_features(frame, x, y, features_at(frame, frame->past, x, y));
}

static void store_result(Frame frame, int x, int y)
{
    const Rgb change = compose_at(frame, x, y);
    if (!frame->is_last || VARIANT(frame).hands_on)
        return;
    apply_change(frame, 0, x, y, change.r);
    if (!is_subsampled(frame) && VARIANT(frame).plane_count > 1) {
        apply_change(frame, 1, x, y, change.g);
        apply_change(frame, 2, x, y, change.b);
    }
}

Size step_size(const Setup *setup, FrameStep step)
{
    const Variant *variant = &setup->variant;
    const Size view = {setup->view_width, setup->view_height};
    const Size none = {0};
    const bool writes_chroma = variant->shift_x + variant->shift_y > 0 && !variant->hands_on;
    const Size sizes[FRAME_STEP_COUNT] = {
        [FRAME_SHRINK] = variant->is_scaled ? view : none,
        [FRAME_LUMA] = view,
        [FRAME_FEATURES] = {setup->field_width, setup->field_height},
        [FRAME_COMPOSE_VIEW] = variant->is_scaled ? view : none,
        [FRAME_COMPOSE] = {setup->width, setup->height},
        [FRAME_CHROMA] = writes_chroma ? (Size){setup->across.size, setup->down.size} : none,
    };
    return sizes[step];
}

void step_finish_row(Frame frame, FrameStep step, int first, int y)
{
    static void (*const actions[FRAME_STEP_COUNT])(Frame, int, int) = {
        shrink_at, store_luma, store_features_at, compose_view_at, store_result, apply_chroma_change};
    for (int x = first, end = step_size(&frame->setup, step).width; x < end; x++)
        actions[step](frame, x, y);
}

void step_run_row(Frame frame, FrameStep step, int y)
{
    step_finish_row(frame, step, usual_run_row(frame, step, y), y);
}

bool still_proxy(const PictureFormat *format, const Look *look, const Picture *picture, float *proxy,
                 Error *error)
{
    FrameBuffers frame = {.source = *picture};
    if (!setup_init(&frame.setup, format, look, SIGNAL_DISPLAY, error))
        return false;
    for (int y = 0; y < format->height; y++) {
        for (int x = 0; x < format->width; x++) {
            const Rgb pixel = see_pixel(&frame, x, y).proxy;
            memcpy(proxy + pixel_index(&frame, x, y) * 3, &pixel, sizeof pixel);
        }
    }
    return true;
}

static float rounded_to_half(float value)
{
    return half_to_float(half_from_double(value));
}

void still_features(const Geometry *geometry, const Look *look, const float *proxy, Half *features)
{
    FrameBuffers frame = {.setup = {.seed = look->seed, .width = geometry->picture.width}};
    frame.features = features;
    setup_network(&frame.setup, geometry->field.width, geometry->field.height, look, 0);
    for (int y = 0; y < geometry->field.height; y++) {
        const int source_y = mirrored(y, geometry->picture.height);
        for (int x = 0; x < geometry->field.width; x++) {
            const float *pixel =
                proxy + pixel_index(&frame, mirrored(x, geometry->picture.width), source_y) * 4;
            const Rgb stored = rgb(pixel[0], pixel[1], pixel[2]);
            const Rgb noise = portable_noise(x, y, look->seed);
            store_features(&frame, x, y,
                           make_features(&frame, noise, EACH(rounded_to_half, stored), no_colour()));
        }
    }
}

void still_neural(const Half *head, const float *proxy, float *neural)
{
    const Texel lanes = pack_head(head);
    const Rgb stored = rgb(proxy[0], proxy[1], proxy[2]);
    const Rgb exact = is_finite_head(lanes) ? unclamped_neural(lanes, stored) : stored;
    const Rgb truncated = EACH(truncate_unit, exact);
    memcpy(neural, &truncated, sizeof truncated);
}

void history_unpack(const Texel *history, size_t count, float *colours)
{
    for (size_t i = 0; i < count; i++) {
        const Rgb colour = unpack_colour(history[i]);
        memcpy(colours + 3 * i, &colour, sizeof colour);
    }
}

void history_pack(const float *colours, size_t count, Texel *history)
{
    for (size_t i = 0; i < count; i++, colours += 3) {
        const Rgb colour = rgb(colours[0], colours[1], colours[2]);
        history[i] = pack_colour(EACH(clamp_unit, colour));
    }
}
