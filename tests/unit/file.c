#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "base/sha256.h"
#include "tests/support/scratch.h"

static void write_text(const char *path, int flags, const char *text)
{
    Error error = {0};
    if (!file_write(path, flags, text, strlen(text), &error))
        fail_msg("%s", error.message);
}

static void assert_holds(const char *path, const char *text)
{
    Error error = {0};
    char *bytes = file_read(path, 100, NULL, &error);
    assert_string_equal(bytes ? bytes : error.message, text);
    free(bytes);
}

static void assert_write_fails(const char *path, int flags, Status status, const char *cause)
{
    Error error = {0};
    assert_false(file_write(path, flags, "x", 1, &error));
    assert_message(&error, cause);
    assert_int_equal(error.status, status);
}

static unsigned permissions(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

static size_t count_entries(void)
{
    glob_t found = {0};
    assert_int_equal(glob("*", GLOB_PERIOD, NULL, &found), 0);
    const size_t count = found.gl_pathc - 2;
    globfree(&found);
    return count;
}

static void an_output_appears_whole_or_not_at_all(void **state)
{
    (void)state;
    Error error = {0};
    OutputFile *file = output_file_open("out", 0, &error);
    assert_true(file && output_file_write(file, "half", 4, &error) && output_file_flush(file, &error));
    assert_holds(file->temporary, "half");
    assert_int_equal(access("out", F_OK), -1);
    output_file_close(file);
    assert_int_equal(count_entries(), 0);

    umask(027);
    write_text("out", OUTPUT_DURABLE, "whole");
    assert_holds("out", "whole");
    assert_int_equal(permissions("out"), 0640);
    assert_int_equal(count_entries(), 1);
}

static void an_existing_file_needs_leave(void **state)
{
    (void)state;
    Error error = {0};
    OutputFile *late = output_file_open("out", 0, &error);
    write_text("out", 0, "old");
    assert_false(output_file_commit(late, &error));
    output_file_close(late);
    assert_write_fails("out", 0, STATUS_FAILED, "out: the file exists");
    assert_holds("out", "old");

    assert_int_equal(chmod("out", 0604), 0);
    write_text("out", OUTPUT_OVERWRITE, "new");
    assert_holds("out", "new");
    assert_int_equal(permissions("out"), 0604);
    assert_int_equal(count_entries(), 1);
}

static void links_are_written_through(void **state)
{
    (void)state;
    Error error = {0};
    assert_true(file_make_directories("a/b/", &error));
    assert_int_equal(symlink("b/real", "a/link") || symlink("a/link", "out") || symlink("loop", "loop"), 0);
    write_text("out", 0, "first");
    assert_holds("a/b/real", "first");
    write_text("out", OUTPUT_OVERWRITE, "second");
    assert_holds("a/b/real", "second");
    assert_true(file_same("out", "a/b/real") && file_same("new", "a/../new"));
    assert_false(file_same("new", "a/new") || file_same("out", "new"));
    assert_write_fails("loop", OUTPUT_OVERWRITE, STATUS_FAILED, "symbolic links");
}

static void descriptors_and_pipes_are_written_in_place(void **state)
{
    (void)state;
    char path[32];
    write_text("log", 0, "one ");
    const int appending = open("log", O_WRONLY | O_APPEND);
    snprintf(path, sizeof path, "/dev/fd/%d", appending);
    write_text(path, 0, "two");
    close(appending);
    assert_holds("log", "one two");

    assert_int_equal(mkfifo("fifo", 0600), 0);
    const int reading = open("fifo", O_RDONLY | O_NONBLOCK);
    write_text("fifo", 0, "abc");
    assert_int_equal(read(reading, path, sizeof path), 3);
    close(reading);
}

static void failed_writes_name_their_cause(void **state)
{
    (void)state;
    int ends[2];
    char path[32];
    signal(SIGPIPE, SIG_IGN);
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    assert_write_fails(path, 0, STATUS_BROKEN_PIPE, "Broken pipe");
    close(ends[1]);
    assert_write_fails("/dev/full", 0, STATUS_FAILED, "/dev/full: No space left");
    assert_write_fails("missing/out", 0, STATUS_FAILED, "missing/out: No such file");
    assert_write_fails(".", OUTPUT_OVERWRITE, STATUS_FAILED, "Is a directory");
}

static void reading_is_limited_to_small_regular_files(void **state)
{
    (void)state;
    Error error = {0};
    write_text("in", 0, "abc");
    assert_null(file_read("in", 2, NULL, &error));
    assert_message(&error, "in: it has 3 bytes; the limit is 2");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_holds("fifo", "fifo: not a regular file");
    assert_false(file_make_directories("in/below", &error));
    assert_message(&error, "in: Not a directory");

    char hex[SHA256_HEX_SIZE];
    assert_true(sha256_bytes("abc", 3, hex, &error));
    assert_string_equal(hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"); /* FIPS 180 */
}

static void names_stay_inside_their_directory(void **state)
{
    (void)state;
    Error error = {0};
    const char *const outside[] = {"/etc/x", "..", "../x", "a/../../x", "./..", "a//../.."};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_null(path_inside("top", outside[i], &error));
    char *path = path_inside("top/", "a../..b", &error);
    assert_string_equal(path, "top/a../..b");
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_output_appears_whole_or_not_at_all),
        SCRATCH_TEST(an_existing_file_needs_leave),
        SCRATCH_TEST(links_are_written_through),
        SCRATCH_TEST(descriptors_and_pipes_are_written_in_place),
        SCRATCH_TEST(failed_writes_name_their_cause),
        SCRATCH_TEST(reading_is_limited_to_small_regular_files),
        SCRATCH_TEST(names_stay_inside_their_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
