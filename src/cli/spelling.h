/* Errors that say what to type in place of an FFmpeg habit or a misspelt word. All are STATUS_USAGE. */
#ifndef NR_CLI_SPELLING_H
#define NR_CLI_SPELLING_H

#include <getopt.h>
#include <stddef.h>

#include "base/error.h"

/*
 * For a word that stands where an option may: fails if it is FFmpeg's, or an option with the wrong dashes.
 * getopt would read those as a row of letters, or as a file. `next` is the word after it, or NULL. `known`
 * ends with a row without a name.
 */
bool spelling_check_word(const char *word, const char *next, const struct option *known, Error *error);

/* For a whole command line: fails if a word ends in a carriage return, and names no file. */
bool spelling_check_line_ends(int argc, char **argv, Error *error);

/* For a word with two dashes that getopt_long has refused. Always fails. */
bool spelling_refuse_option(const char *word, const struct option *known, Error *error);

/* Start it with only `word` and `length`, and offer it every right word. */
typedef struct {
    const char *word;
    size_t length;
    const char *nearest; /* NULL while none is near enough to be what was meant */
    size_t distance;
} Misspelling;

/* Of `right`, the first `length` bytes count. */
void misspelling_offer(Misspelling *misspelling, const char *right, size_t length);

#endif
