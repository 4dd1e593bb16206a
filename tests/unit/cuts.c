#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "frame/cuts.h"
#include "tests/support/scene.h"

enum { WIDTH = 128, HEIGHT = 72, PIXELS = WIDTH * HEIGHT, MAX_FRAMES = 64 };

/*
 * A script has a letter for each frame, and says what happens to the camera. A capital is a cut.
 *
 *   .  nothing       s, f, w  it pans slowly, fast, or by half the width
 *   N  a new scene   J        another part of the same scene, overlapping
 *   +  a flash       #  one that leaves only white    _  a black frame    B, R  a cut to black, and from it
 *   >  a step of a fade out    <  one of a fade in    n  a new scene, unseen in the dark
 */
static Camera direct(Camera *camera, char action)
{
    camera->noise_seed++;
    camera->x += (action == 's') * 0.7 + (action == 'f') * WIDTH / 7.0 + (action == 'w') * WIDTH / 2.0 +
                 (action == 'J') * WIDTH / 5.0;
    camera->scene += action == 'N' || action == 'n';
    camera->gain += (action == '<') * 0.25 - (action == '>') * 0.25 + (action == 'R') - (action == 'B');
    Camera shown = *camera;
    shown.lift = (action == '+') * 110 + (action == '#') * 400 - (action == '_') * 400;
    return shown;
}

typedef struct {
    int count;
    PictureFormat format;
    uint8_t *frames;
} Clip;

static Clip film(const char *script, uint32_t scene, double noise)
{
    Error error = {0};
    Clip clip = {.count = (int)strlen(script),
                 .format = {.width = WIDTH, .height = HEIGHT, .planes = PLANES_GREY, .depth = 8},
                 .frames = memory_new(strlen(script), PIXELS, &error)};
    assert_true(clip.frames && clip.count < MAX_FRAMES);
    Camera camera = camera_on(scene);
    camera.noise = noise;
    for (ptrdiff_t i = 0; i < clip.count; i++) {
        const Camera shown = direct(&camera, script[i]);
        camera_film(&shown, WIDTH, HEIGHT, WIDTH, clip.frames + i * PIXELS);
    }
    return clip;
}

typedef struct {
    char cuts[MAX_FRAMES]; /* '|' at each, and else ' ' */
    int longest_wait;
    CutMemory memories[MAX_FRAMES]; /* after each verdict */
} Verdicts;

/* Judges the frames from `first` on. All the planes are the same one. */
static void detect(const Clip *clip, int first, CutDetector detector, Verdicts *verdicts)
{
    const ptrdiff_t stride = (ptrdiff_t)clip->format.width * picture_sample_bytes(&clip->format);
    int judged = first;
    for (int i = first; i <= clip->count; i++) {
        uint8_t *plane = clip->frames + i * stride * clip->format.height;
        if (i < clip->count)
            cuts_push(&detector, &clip->format, &(Picture){{plane, plane, plane}, {stride, stride, stride}});
        for (CutVerdict verdict; (verdict = cuts_next(&detector, i == clip->count)) != CUT_PENDING;
             judged++) {
            verdicts->cuts[judged] = verdict == CUT_YES ? '|' : ' ';
            verdicts->memories[judged] = detector.memory;
            if (i - judged > verdicts->longest_wait)
                verdicts->longest_wait = i - judged;
        }
    }
    assert_int_equal(judged, clip->count);
}

static Verdicts *detect_all(const Clip *clip, float threshold)
{
    Error error = {0};
    Verdicts *verdicts = memory_new(1, sizeof *verdicts, &error);
    assert_non_null(verdicts);
    detect(clip, 0, (CutDetector){.threshold = threshold}, verdicts);
    assert_in_range(verdicts->longest_wait, 0, CUTS_LOOK_AHEAD);
    return verdicts;
}

static void assert_as_labelled(const Clip *clip, const char *script)
{
    Verdicts *verdicts = detect_all(clip, CUTS_DEFAULT_THRESHOLD);
    for (int i = 0; i < clip->count; i++) {
        if ((verdicts->cuts[i] == '|') != (script[i] >= 'A' && script[i] <= 'Z'))
            fail_msg("\n%s\n%s", script, verdicts->cuts);
    }
    free(verdicts);
}

static void the_labelled_set_has_no_miss_and_no_false_alarm(void **state)
{
    (void)state;
    const char *const scripts[] = {
        ".N...N..N....N",        "sssNsssNsss",           "ffffNffff",       ".....J.....",
        "...+....++...+++++...", "...#....##...#####...", "ss#+ss_sss__sss", "..+.N.+..N#...",
        "...>>>>..<<<<...",      "..>>>>n<<<<..",         "...B...R...",     "..>>>>n.R...",
        "....ffffff....",        "....wwwww....",         "...f.f.f.f...",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        for (uint32_t noise = 0; noise <= 24; noise += 12) {
            const Clip clip = film(scripts[i], 100 * (uint32_t)i + noise, noise);
            assert_as_labelled(&clip, scripts[i]);
            free(clip.frames);
        }
    }
}

static void flat_noise_has_no_cuts(void **state)
{
    (void)state;
    const char script[] = "........................";
    const Clip clip = film(script, 0, 0);
    for (int noise = 1; noise <= 64; noise *= 4) {
        for (ptrdiff_t i = 0; i < clip.count; i++)
            camera_film(&(Camera){.finest = 1, .lift = 90, .noise = noise, .noise_seed = (uint32_t)i}, WIDTH,
                        HEIGHT, WIDTH, clip.frames + i * PIXELS);
        assert_as_labelled(&clip, script);
    }
    free(clip.frames);
}

static void steady_video_never_waits(void **state)
{
    (void)state;
    const Clip clip = film("..ssss..", 1, 3);
    Verdicts *verdicts = detect_all(&clip, CUTS_DEFAULT_THRESHOLD);
    assert_int_equal(verdicts->longest_wait, 0);
    free(verdicts);
    free(clip.frames);
}

static void the_threshold_sets_how_much_it_takes(void **state)
{
    (void)state;
    const Clip clip = film("...N...", 1, 0);
    Verdicts *verdicts = detect_all(&clip, 1);
    assert_string_equal(verdicts->cuts, "       ");
    free(verdicts);
    free(clip.frames);
}

static void a_run_can_start_at_a_cut_or_resume_anywhere(void **state)
{
    (void)state;
    const Clip clip = film("ff.N#..N..>>>>n<<<<.N.+.", 1, 5);
    Verdicts *whole = detect_all(&clip, CUTS_DEFAULT_THRESHOLD);
    Verdicts *part = detect_all(&clip, CUTS_DEFAULT_THRESHOLD);
    assert_non_null(strchr(whole->cuts, '|'));
    for (int first = 1; first < clip.count; first++) {
        CutDetector detector = {.threshold = CUTS_DEFAULT_THRESHOLD};
        const bool fresh = whole->cuts[first] == '|';
        if (!fresh)
            detector.memory = whole->memories[first - 1];
        detect(&clip, first, detector, part);
        assert_string_equal(part->cuts + first + fresh, whole->cuts + first + fresh);
        assert_memory_equal(&part->memories[first], &whole->memories[first],
                            sizeof(CutMemory) * (size_t)(clip.count - first));
    }
    free(whole);
    free(part);
    free(clip.frames);
}

static void any_saved_memory_is_safe(void **state)
{
    (void)state;
    const Clip clip = film("......N...", 1, 0);
    Verdicts *verdicts = detect_all(&clip, CUTS_DEFAULT_THRESHOLD);
    CutDetector detector = {.threshold = CUTS_DEFAULT_THRESHOLD};
    memset(&detector.memory, 0xff, sizeof detector.memory);
    detect(&clip, 0, detector, verdicts);
    assert_string_equal(verdicts->cuts + 1, "     |   ");
    free(verdicts);
    free(clip.frames);
}

static void store_sample(const PictureFormat *format, uint8_t grey, uint8_t *to)
{
    if (format->depth == FLOAT_DEPTH) {
        const float sample = grey == 100 ? NAN : powf((float)grey / 128, 2.2F);
        memcpy(to, &sample, sizeof sample);
    } else {
        const uint16_t sample = (uint16_t)(grey << (format->depth - 8));
        memcpy(to, &sample, sizeof sample);
    }
}

static void every_kind_of_sample_gives_the_same_cuts(void **state)
{
    (void)state;
    const char script[] = "ss+ssNsss";
    const Clip grey = film(script, 1, 0);
    const PictureFormat formats[] = {
        {.planes = PLANES_YUV,
         .depth = 10,
         .chroma_shift_x = 2,
         .chroma_shift_y = 1,
         .transfer = TRANSFER_PQ},
        {.planes = PLANES_RGB, .depth = 16},
        {.planes = PLANES_RGB, .depth = FLOAT_DEPTH, .transfer = TRANSFER_LINEAR},
    };
    for (size_t k = 0; k < COUNT_OF(formats); k++) {
        Error error = {0};
        const size_t count = (size_t)grey.count * PIXELS;
        const size_t bytes = (size_t)picture_sample_bytes(&formats[k]);
        Clip clip = {grey.count, formats[k], memory_new(count, bytes, &error)};
        assert_non_null(clip.frames);
        clip.format.width = WIDTH;
        clip.format.height = HEIGHT;
        for (size_t i = 0; i < count; i++)
            store_sample(&clip.format, grey.frames[i], clip.frames + i * bytes);
        assert_as_labelled(&clip, script);
        free(clip.frames);
    }
    free(grey.frames);
}

static void a_single_pixel_is_a_picture(void **state)
{
    (void)state;
    uint8_t pixels[] = {9, 9, 10, 9};
    assert_as_labelled(&(Clip){4, {.width = 1, .height = 1, .depth = 8}, pixels}, "....");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_labelled_set_has_no_miss_and_no_false_alarm),
        cmocka_unit_test(flat_noise_has_no_cuts),
        cmocka_unit_test(steady_video_never_waits),
        cmocka_unit_test(the_threshold_sets_how_much_it_takes),
        cmocka_unit_test(a_run_can_start_at_a_cut_or_resume_anywhere),
        cmocka_unit_test(any_saved_memory_is_safe),
        cmocka_unit_test(every_kind_of_sample_gives_the_same_cuts),
        cmocka_unit_test(a_single_pixel_is_a_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
