/* The value of one option, from text and back. `field` has the C type that the option's type names. */
#ifndef NR_CLI_OPTION_VALUES_H
#define NR_CLI_OPTION_VALUES_H

#include "cli/options.h"

bool option_store(const Option *option, const char *text, void *field, Error *error);
bool option_differs(const Option *option, const void *field, const void *other);

/* Appends the option in its canonical form, after a space unless the file is empty. */
void option_print_words(FILE *file, const Option *option, const void *field);

/* The range and the default, for the help. */
void option_print_limits(FILE *file, const Option *option, const void *field);

#endif
