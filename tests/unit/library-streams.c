/* What the public interface promises over time: cuts, order, restarts and saved states. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/host.h"
#include "tests/support/scratch.h"

enum { FILM_LENGTH = 64, FIRST_CUT = 3, FILTERED_LENGTH = 5 };

static NrFilter *open_filter(const char *name, const char *value)
{
    const NrFormat format = film_format();
    NrOptions *options = OPTIONS_OF("model", "shallow", "route", "cpu", "threads", "1", name, value);
    NrFilter *filter = NULL;
    assert_int_equal(nr_filter_open(&filter, NULL, NULL, &format, options, NULL), NR_OK);
    nr_options_close(&options);
    return filter;
}

/* The first FILTERED_LENGTH results, with the network. */
static const FilmFrame *unbroken_run(void)
{
    static FilmFrame results[FILTERED_LENGTH];
    if (results[1].index == 0) {
        NrFilter *filter = open_filter(NULL, NULL);
        assert_int_equal(film_run(filter, 0, FILTERED_LENGTH, results), NR_END);
        nr_filter_close(&filter);
    }
    return results;
}

static bool is_as_unbroken(const FilmFrame *results, int index)
{
    return !memcmp(results[index].samples, unbroken_run()[index].samples, sizeof results->samples);
}

static void send_frame(NrFilter *filter, int index, uint32_t flags)
{
    FilmFrame source = film_source(index);
    source.flags = flags;
    const NrFrame view = film_view(&source);
    assert_int_equal(nr_filter_send(filter, &view, NULL), NR_OK);
}

static void results_come_in_order_with_their_cuts_at_any_depth(void **state)
{
    (void)state;
    static const char *const depths[] = {"1", "4", "16"};
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        const NrFormat format = film_format();
        NrOptions *options =
            OPTIONS_OF("model", "shallow", "route", "cpu", "intensity", "0", "queue-depth", depths[i]);
        NrFilter *filter = NULL;
        assert_int_equal(nr_filter_open(&filter, NULL, NULL, &format, options, NULL), NR_OK);
        static FilmFrame results[FILM_LENGTH];
        memset(results, 0, sizeof results);
        assert_int_equal(film_run(filter, 0, FILM_LENGTH, results), NR_END);
        for (int index = 0; index < FILM_LENGTH; index++) {
            assert_memory_equal(results[index].samples, film_source(index).samples, sizeof results->samples);
            assert_int_equal(results[index].flags, film_cuts_at(index) ? NR_FRAME_RESET | NR_FRAME_CUT
                                                   : index == 0        ? NR_FRAME_RESET
                                                                       : 0);
        }
        nr_filter_close(&filter);
        nr_options_close(&options);
    }
}

static void only_a_suspected_cut_delays_a_result(void **state)
{
    (void)state;
    NrFilter *filter = open_filter("intensity", "0");
    assert_int_equal(nr_filter_info(filter)->look_ahead, 2);
    assert_string_equal(nr_filter_info(filter)->route, "cpu");
    FilmFrame results[FIRST_CUT + 3] = {0};
    for (int index = 0; index < FIRST_CUT + 3; index++) {
        send_frame(filter, index, 0);
        assert_int_equal(film_receive_all(filter, results), NR_AGAIN);
        assert_int_equal(results[index].index, index == FIRST_CUT || index == FIRST_CUT + 1 ? 0 : index);
    }
    nr_filter_close(&filter);
}

static void a_restart_is_exact_at_a_cut_and_a_reset_drops_the_history(void **state)
{
    (void)state;
    NrFilter *filter = open_filter(NULL, NULL);
    FilmFrame results[FILTERED_LENGTH];
    send_frame(filter, 0, 0);
    send_frame(filter, 1, NR_FRAME_RESET);
    assert_int_equal(film_receive_all(filter, results), NR_AGAIN);
    assert_int_equal(results[1].flags, NR_FRAME_RESET);
    assert_true(is_as_unbroken(results, 0));
    assert_false(is_as_unbroken(results, 1));

    send_frame(filter, 2, 0);
    assert_int_equal(nr_filter_restart(filter, FIRST_CUT, NULL), NR_OK);
    assert_int_equal(film_run(filter, FIRST_CUT, FILTERED_LENGTH, results), NR_END);
    assert_true(is_as_unbroken(results, FIRST_CUT) && is_as_unbroken(results, FIRST_CUT + 1));
    nr_filter_close(&filter);
}

static void assert_not_restored(NrFilter *filter, const void *saved, size_t size, const char *cause)
{
    NrError error;
    assert_int_equal(nr_filter_restore(filter, saved, size, NULL, &error), NR_ERROR_ARGUMENT);
    if (!strstr(error.message, cause))
        fail_msg("no '%s' in '%s'", cause, error.message);
}

/* The state is from just before frame 2, which needs the history. The cut after that needs the detector's. */
static void a_saved_state_gives_the_results_of_an_unbroken_run(void **state)
{
    (void)state;
    NrFilter *filter = open_filter(NULL, NULL);
    const size_t size = nr_filter_state_size(filter);
    uint8_t *saved = test_malloc(size);
    FilmFrame results[FILTERED_LENGTH];
    send_frame(filter, 0, 0);
    send_frame(filter, 1, 0);
    assert_int_equal(nr_filter_save(filter, saved, size, NULL), NR_ERROR_ARGUMENT);
    assert_int_equal(film_receive_all(filter, results), NR_AGAIN);
    assert_int_equal(nr_filter_save(filter, saved, size - 1, NULL), NR_ERROR_ARGUMENT);
    assert_int_equal(nr_filter_save(filter, saved, size, NULL), NR_OK);
    /* The checksum of version 1's bytes. If they change, raise STATE_VERSION and go on reading these. */
    assert_memory_equal(saved + size - 64, "ba7ac2fed5151fcfc5d11924c73162350c5ced6e14593b30dff1703587b65ff2",
                        64);
    nr_filter_close(&filter);

    filter = open_filter("queue-depth", "3");
    int64_t next = 0;
    assert_int_equal(nr_filter_restore(filter, saved, size, &next, NULL), NR_OK);
    assert_int_equal(next, 2);
    assert_not_restored(filter, saved, size - 1, "damaged");
    assert_not_restored(filter, saved, 0, "only 0 bytes");
    saved[size / 2] ^= 1;
    assert_not_restored(filter, saved, size, "damaged");
    saved[size / 2] ^= 1;
    assert_int_equal(film_run(filter, 2, FILTERED_LENGTH, results), NR_END);
    for (int index = 0; index < FILTERED_LENGTH; index++)
        assert_true(is_as_unbroken(results, index));
    assert_true(results[FIRST_CUT].flags & NR_FRAME_CUT);
    nr_filter_close(&filter);

    /* A state of the exact route, as auto took it before there was a fast one on the CPU. */
    filter = open_filter("route", "auto");
    send_frame(filter, 0, 0);
    assert_int_equal(nr_filter_restore(filter, saved, size, NULL, NULL), NR_OK);
    assert_string_equal(nr_filter_info(filter)->arithmetic, "ada");
    memset(results + 2, 0, sizeof *results);
    assert_int_equal(film_run(filter, 2, 3, results), NR_END);
    assert_true(is_as_unbroken(results, 2));
    nr_filter_close(&filter);
    filter = open_filter("route", "cpu-fast");
    assert_not_restored(filter, saved, size, "arithmetic");
    nr_filter_close(&filter);

    filter = open_filter("tone", "0.5");
    assert_not_restored(filter, saved, size, "tone");
    nr_filter_close(&filter);
    filter = open_filter("model", "builtin");
    assert_not_restored(filter, saved, size, "model");
    nr_filter_close(&filter);
    test_free(saved);
}

/* Returns how many verdicts were unknown. */
static int check_verdicts_from(NrCuts *cuts, int first)
{
    assert_int_equal(nr_cuts_restart(cuts, first, NULL), NR_OK);
    int judged = first;
    int unknown = 0;
    for (int sent = first; sent <= FILM_LENGTH; sent++) {
        FilmFrame source = film_source(sent);
        const NrFrame view = film_view(&source);
        assert_int_equal(nr_cuts_send(cuts, sent < FILM_LENGTH ? &view : NULL, NULL), NR_OK);
        int64_t index = 0;
        for (NrShot verdict; nr_cuts_receive(cuts, &index, &verdict, NULL) == NR_OK; judged++) {
            assert_int_equal(index, judged);
            if (verdict == NR_SHOT_UNKNOWN)
                assert_int_equal(index, first + unknown++);
            else
                assert_int_equal(verdict,
                                 index == 0 || film_cuts_at(judged) ? NR_SHOT_STARTS : NR_SHOT_GOES_ON);
        }
    }
    assert_int_equal(judged, FILM_LENGTH);
    return unknown;
}

static void a_state_keeps_plain_builtin_to_its_edition(void **state)
{
    (void)state;
    NrFilter *filter = open_filter("model", "builtin@1");
    const size_t size = nr_filter_state_size(filter);
    uint8_t *saved = test_malloc(size);
    FilmFrame unbroken[2] = {0};
    FilmFrame results[2] = {0};
    send_frame(filter, 0, 0);
    assert_int_equal(film_receive_all(filter, unbroken), NR_AGAIN);
    assert_int_equal(nr_filter_save(filter, saved, size, NULL), NR_OK);
    assert_int_equal(film_run(filter, 1, 2, unbroken), NR_END);
    nr_filter_close(&filter);

    filter = open_filter("model", "builtin");
    assert_int_equal(nr_filter_restore(filter, saved, size, NULL, NULL), NR_OK);
    assert_int_equal(film_run(filter, 1, 2, results), NR_END);
    assert_memory_equal(&results[1], &unbroken[1], sizeof *results);
    nr_filter_close(&filter);
    filter = open_filter("model", "builtin@2");
    assert_not_restored(filter, saved, size, "model");
    nr_filter_close(&filter);
    test_free(saved);
}

static void shots_are_found_from_anywhere(void **state)
{
    (void)state;
    const NrFormat format = film_format();
    NrCuts *cuts = NULL;
    assert_int_equal(nr_cuts_open(&cuts, &format, NULL, NULL), NR_OK);
    assert_int_equal(check_verdicts_from(cuts, 0), 0);
    for (int first = 2; first < 40; first += 9)
        assert_in_range(check_verdicts_from(cuts, first), 8, 16);
    nr_cuts_close(&cuts);
}

static void keep_line(void *context, NrLogLevel level, const char *line)
{
    if (level == NR_LOG_WARNING)
        *(bool *)context |= strstr(line, "ignores tone") != NULL;
}

static void warnings_reach_the_host_s_log(void **state)
{
    (void)state;
    const NrFormat format = film_format();
    NrOptions *options = OPTIONS_OF("route", "cpu", "tone", "2");
    bool was_warned = false;
    NrFilter *filter = NULL;
    assert_int_equal(nr_options_set_log(options, keep_line, &was_warned, NULL), NR_OK);
    assert_int_equal(nr_filter_open(&filter, NULL, NULL, &format, options, NULL), NR_OK);
    assert_true(was_warned);
    nr_filter_close(&filter);
    nr_options_close(&options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_come_in_order_with_their_cuts_at_any_depth),
        cmocka_unit_test(only_a_suspected_cut_delays_a_result),
        cmocka_unit_test(a_restart_is_exact_at_a_cut_and_a_reset_drops_the_history),
        cmocka_unit_test(a_saved_state_gives_the_results_of_an_unbroken_run),
        cmocka_unit_test(a_state_keeps_plain_builtin_to_its_edition),
        cmocka_unit_test(shots_are_found_from_anywhere),
        cmocka_unit_test(warnings_reach_the_host_s_log),
    };
    return cmocka_run_group_tests(tests, enter_with_model, scratch_leave);
}
