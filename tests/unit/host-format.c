/* What the samples and the colour codes of a host's frame mean to the filter. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "api/host_format.h"
#include "tests/support/host.h"

#define FORMAT(...) ((NrFormat){sizeof(NrFormat), __VA_ARGS__})

/* `theirs` holds the host's planes end to end, and `ours` the filter's. */
static void assert_read_as(NrFormat format, const void *theirs, const void *ours)
{
    Error error = {0};
    HostFormat host = {0};
    Picture picture = {0};
    assert_true(host_format_init(&host, &format, &error) && picture_open(&picture, &host.picture, &error));
    const NrFrame frame = packed_frame_new(&format);
    memcpy(frame.planes[0], theirs, packed_frame_size(&format));
    host_frame_read(&host, &frame, &picture, NULL);
    const uint8_t *wanted = ours;
    for (int plane = 0; plane < picture_plane_count(&host.picture); plane++) {
        const int row_bytes = picture_plane_width(&host.picture, plane) * picture_sample_bytes(&host.picture);
        for (int y = 0; y < picture_plane_height(&host.picture, plane); y++, wanted += row_bytes)
            assert_memory_equal(picture.planes[plane] + y * picture.strides[plane], wanted, row_bytes);
    }
    picture_close(&picture);
    free(frame.planes[0]);
}

static void packed_samples_go_to_their_planes(void **state)
{
    (void)state;
    assert_read_as(FORMAT(2, 1, NR_LAYOUT_RGB, .depth = 8), "RGBrgb", "RrGgBb");
    assert_read_as(FORMAT(2, 1, NR_LAYOUT_BGR, .depth = 8), "BGRbgr", "RrGgBb");
    assert_read_as(FORMAT(2, 1, NR_LAYOUT_RGBA, .depth = 8), "RGBArgba", "RrGgBb");
    assert_read_as(FORMAT(1, 1, NR_LAYOUT_BGRA, .depth = 16), "BbGgRrAa", "RrGgBb");
    assert_read_as(FORMAT(2, 1, NR_LAYOUT_RGB_PLANAR, .depth = 8), "RrGgBb", "RrGgBb");
    assert_read_as(FORMAT(4, 1, NR_LAYOUT_YUYV, .depth = 8), "0U1V2u3v", "0123UuVv");
    assert_read_as(FORMAT(4, 1, NR_LAYOUT_UYVY, .depth = 8), "U0V1u2v3", "0123UuVv");
    assert_read_as(FORMAT(3, 2, NR_LAYOUT_NV12, .depth = 8), "012345UVuv", "012345UuVv");
}

static void high_bits_are_shifted_and_halves_widened(void **state)
{
    (void)state;
    assert_read_as(FORMAT(1, 1, NR_LAYOUT_P010, .depth = 10), (uint16_t[]){0xffc0, 0x8000, 0x0040},
                   (uint16_t[]){1023, 512, 1});
    assert_read_as(FORMAT(1, 1, NR_LAYOUT_BGR, 16, .is_float = 1), (uint16_t[]){0x3c00, 0xb800, 0x0001},
                   (float[]){0x1p-24F, -0.5F, 1});
}

static void assert_described(NrFormat format, const char *wanted)
{
    HostFormat host = {0};
    char text[PICTURE_TEXT_SIZE];
    assert_true(host_format_init(&host, &format, &(Error){0}));
    picture_describe(&host.picture, text);
    if (!strstr(text, wanted))
        fail_msg("no '%s' in '%s'", wanted, text);
}

static void colour_codes_are_h273_s(void **state)
{
    (void)state;
    assert_described(
        FORMAT(8, 8, NR_LAYOUT_YUV420, 8, .range = NR_RANGE_FULL, .matrix = 1, .chroma_location = 1),
        "full sdr matrix=0.2126,0.0722 subsampling=1,1 site=1,1");
    assert_described(FORMAT(8, 8, NR_LAYOUT_P010, 10, .matrix = 9, .transfer = 18, .chroma_location = 2),
                     "limited hlg matrix=0.2627,0.0593 subsampling=1,1 site=0,0");
    assert_described(FORMAT(8, 8, NR_LAYOUT_RGB, 16, .primaries = 12, .transfer = 16),
                     "full pq primaries=0.6800,0.3200,0.2650,0.6900,0.1500,0.0600,0.3127,0.3290");
    assert_described(FORMAT(8, 8, NR_LAYOUT_RGB, 32, .is_float = 1, .transfer = 13), "full sdr");
}

static void missing_codes_are_guessed_as_the_header_says(void **state)
{
    (void)state;
    assert_described(FORMAT(720, 576, NR_LAYOUT_YUV420, .depth = 8),
                     "limited sdr matrix=0.2990,0.1140 subsampling=1,1 site=0,1");
    assert_described(FORMAT(1280, 540, NR_LAYOUT_YUV440, 8, .matrix = 2),
                     "matrix=0.2126,0.0722 subsampling=0,1");
    assert_described(FORMAT(8, 8, NR_LAYOUT_YUV444, 10, .transfer = 16),
                     "pq matrix=0.2627,0.0593 subsampling=0,0 site=0,0 primaries=0.7080,0.2920");
    assert_described(FORMAT(8, 8, NR_LAYOUT_RGB, 16, .is_float = 1), "linear primaries=0.6400,0.3300");
    assert_described(FORMAT(8, 8, NR_LAYOUT_GREY, .depth = 8), "grey 8-bit full sdr");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_samples_go_to_their_planes),
        cmocka_unit_test(high_bits_are_shifted_and_halves_widened),
        cmocka_unit_test(colour_codes_are_h273_s),
        cmocka_unit_test(missing_codes_are_guessed_as_the_header_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
