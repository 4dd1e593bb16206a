#include "frame/usual.h"

#include "frame/stores.h"
#include "frame/tuned.h"

/* A row is taken in runs of so many pixels, each from an even column on. */
enum { RUN = 32, CHROMA_RUN = RUN / 2 };

/* No turn of such a loop reads what another stores. Clang's like pragma warns wherever it does not help. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

typedef struct {
    float r[RUN], g[RUN], b[RUN];
} RgbRun;

static Rgb rgb_at(const RgbRun *run, int place)
{
    return rgb(run->r[place], run->g[place], run->b[place]);
}

static void set_rgb(RgbRun *run, int place, Rgb value)
{
    run->r[place] = value.r;
    run->g[place] = value.g;
    run->b[place] = value.b;
}

/* As upsampled_code, but down the columns first. The sums are integers, so their order is free. */
static void upsample_run(Frame frame, int plane, int first, int y, float codes[RUN])
{
    const ChromaAxis axis = frame->setup.across;
    const Between down = chroma_position(y, 1, frame->setup.down);
    int columns[CHROMA_RUN + 2];
    for (int place = 0; place < CHROMA_RUN + 2; place++) {
        const int x = clamp_int(first / 2 - 1 + place, 0, axis.size - 1);
        columns[place] = down.first_weight * (int)load_sample(frame, plane, x, down.first) +
                         down.second_weight * (int)load_sample(frame, plane, x, down.second);
    }
    /* Pixels 2 and 3 of a row lie among its samples as each pair does among `columns`. */
    const Between pair[] = {chroma_position(2, 1, (ChromaAxis){RUN, axis.site}),
                            chroma_position(3, 1, (ChromaAxis){RUN, axis.site})};
    for (int place = 0; place < CHROMA_RUN; place++)
        for (int odd = 0; odd < 2; odd++)
            codes[2 * place + odd] = (float)(pair[odd].first_weight * columns[place + pair[odd].first] +
                                             pair[odd].second_weight * columns[place + pair[odd].second]) /
                                     16;
}

static void see_run(Frame frame, int first, int y, RgbRun *shown)
{
    RgbRun codes;
    for (int place = 0; place < RUN; place++)
        codes.r[place] = (float)load_sample(frame, 0, first + place, y);
    upsample_run(frame, 1, first, y, codes.g);
    upsample_run(frame, 2, first, y, codes.b);
    const float *zero = frame->setup.zero_codes;
    for (int place = 0; place < RUN; place++) {
        const Rgb centred = rgb_subtract(rgb_at(&codes, place), rgb(zero[0], zero[1], zero[2]));
        const Rgb signal = rgb_transform(frame->setup.to_signal, centred);
        set_rgb(shown, place, shown_signal(signal, frame->setup.grade.headroom));
    }
}

static void luma_run(Frame frame, int first, int y, const RgbRun *shown)
{
    uint8_t *luma = frame->luma + raster_index(luma_stride(frame->setup.view_width), first, y);
    INDEPENDENT
    for (int place = 0; place < RUN; place++) {
        const Rgb colour = rgb_at(shown, place);
        luma[place] = (uint8_t)luma_of(EACH(clamp_unit, colour));
    }
}

/* Neighbouring pixels have their taps anywhere, so here a vector is one texel's channels. */
typedef float Channels __attribute__((vector_size(16)));
typedef uint16_t ChannelUnits __attribute__((vector_size(8)));
typedef uint32_t ChannelBits __attribute__((vector_size(16)));

/* As unpack_colour. The flag would be a denormal, which is slow. */
static Channels load_channels(const Texel *texel)
{
    ChannelUnits units;
    memcpy(&units, texel, sizeof units);
    const ChannelBits bits = __builtin_convertvector(units, ChannelBits) & (ChannelBits){~0U, ~0U, ~0U, 0};
    return (Channels)(bits << 13) * two_to(96);
}

typedef struct {
    int positions[4][RUN];
    float weights[4][RUN];
} TapsRun;

static void find_taps(TapsRun *run, const int steps[RUN], int size)
{
    for (int place = 0; place < RUN; place++) {
        const Taps taps = catmull_rom(steps[place], size);
        for (int tap = 0; tap < 4; tap++) {
            run->positions[tap][place] = taps.positions[tap];
            run->weights[tap][place] = taps.weights[tap];
        }
    }
}

/* The sum of sample_history. */
static Channels sum_taps(Frame frame, const TapsRun *across, const TapsRun *down, int place)
{
    Channels sum = {0};
    for (int j = 0; j < 4; j++) {
        const Texel *texels = history_at(frame, LAYER_NETWORK, 0, down->positions[j][place]);
        Channels row = {0};
        for (int i = 0; i < 4; i++)
            row += load_channels(texels + across->positions[i][place]) * across->weights[i][place];
        sum += row * down->weights[j][place];
    }
    return sum;
}

static void move_past_run(Frame frame, int first, int y, Texel pasts[RUN])
{
    int steps[2][RUN];
    int is_known[RUN];
    for (int place = 0; place < RUN; place++) {
        const Place earlier = earlier_place(frame, first + place, y);
        steps[0][place] = earlier.x;
        steps[1][place] = earlier.y;
        is_known[place] = earlier.is_known;
    }
    TapsRun across;
    TapsRun down;
    find_taps(&across, steps[0], frame->setup.width);
    find_taps(&down, steps[1], frame->setup.height);
    RgbRun sums;
    for (int place = 0; place < RUN; place++) {
        const Channels sum = sum_taps(frame, &across, &down, place);
        set_rgb(&sums, place, rgb(sum[0], sum[1], sum[2]));
    }
    for (int place = 0; place < RUN; place++) {
        const Rgb sum = rgb_at(&sums, place);
        const Texel past = pack_colour(EACH(round_unit, sum));
        pasts[place].low = is_known[place] ? past.low : 0;
        pasts[place].high = is_known[place] ? past.high : 0;
    }
}

static void features_run(Frame frame, int first, int y, int view_y, const RgbRun *shown)
{
    Texel pasts[RUN] = {0};
    if (frame->past == PAST_MOVED)
        move_past_run(frame, first, view_y, pasts);
    else if (frame->past == PAST_IN_PLACE)
        memcpy(pasts, history_at(frame, LAYER_NETWORK, first, view_y), sizeof pasts);
    if (y == view_y)
        memcpy(scratch_at(frame, LAYER_NETWORK, first, y), pasts, sizeof pasts);
    INDEPENDENT
    for (int place = 0; place < RUN; place++) {
        const Rgb noise = portable_noise(first + place, y, frame->setup.seed);
        store_features(frame, first + place, y,
                       make_features(frame, noise, rgb_at(shown, place), pasts[place]));
    }
}

/* As compose_at, and then the luma's result. */
static void compose_run(Frame frame, int first, int y, const RgbRun *shown)
{
    const Grade grade = frame->setup.grade;
    /* Split, since a compiler cannot load a whole vector of pairs under a condition. */
    uint32_t heads[2][RUN];
    uint32_t pasts[2][RUN];
    for (int place = 0; place < RUN; place++) {
        const Texel head = load_head(frame, first + place, y);
        const Texel past = load_scratch(frame, LAYER_NETWORK, first + place, y);
        heads[0][place] = head.low;
        heads[1][place] = head.high;
        pasts[0][place] = past.low;
        pasts[1][place] = past.high;
    }
    Texel history[RUN];
    float changes[RUN];
    INDEPENDENT
    for (int place = 0; place < RUN; place++) {
        const Rgb colour = rgb_at(shown, place);
        const Outcome outcome = outcome_of(grade, (Texel){heads[0][place], heads[1][place]},
                                           (Texel){pasts[0][place], pasts[1][place]}, colour);
        history[place] = pack_colour(outcome.history);
        const Rgb of_proxy = outcome_change(grade, outcome, EACH(clamp_unit, colour));
        const Rgb change = rgb_transform(frame->setup.to_codes, of_proxy);
        store_chroma(frame, first + place, y, pack_chroma_change(change, false));
        changes[place] = change.r;
    }
    if (frame->setup.keeps_history)
        memcpy(history_at(frame, LAYER_NETWORK, first, y), history, sizeof history);
    if (!frame->is_last)
        return;
    INDEPENDENT
    for (int place = 0; place < RUN; place++)
        apply_change(frame, 0, first + place, y, changes[place]);
}

static Variant usual_variant(Frame frame)
{
    const int sample_bytes = VARIANT(frame).sample_bytes == 1 ? 1 : 2;
    return (Variant){.plane_count = 3, .sample_bytes = sample_bytes, .shift_x = 1, .shift_y = 1};
}

TUNED int run_row(Frame frame, FrameStep step, int y)
{
    /* The compiler knows the variant, and that no store changes a copy. */
    FrameBuffers known = *frame;
    known.setup.variant = usual_variant(frame);
    int x = 0;
    if (step == FRAME_CHROMA) {
        for (; x < known.setup.across.size; x++)
            apply_chroma_change(&known, x, y);
        return x;
    }
    const int view_y = mirrored(y, known.setup.height);
    for (; x + RUN <= known.setup.width; x += RUN) {
        RgbRun shown;
        see_run(&known, x, view_y, &shown);
        if (step == FRAME_LUMA)
            luma_run(&known, x, y, &shown);
        else if (step == FRAME_FEATURES)
            features_run(&known, x, y, view_y, &shown);
        else
            compose_run(&known, x, y, &shown);
    }
    return x;
}

int usual_run_row(Frame frame, FrameStep step, int y)
{
    const Variant usual = usual_variant(frame);
    const bool is_usual = frame->setup.has_network && !memcmp(&VARIANT(frame), &usual, sizeof usual);
    return is_usual && can_run_tuned() ? run_row(frame, step, y) : 0;
}
