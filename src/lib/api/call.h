/* What every public function does around its work. */
#ifndef NR_API_CALL_H
#define NR_API_CALL_H

#include <fenv.h>
#include <locale.h>

#include "base/error.h"
#include "nrfilter/nrfilter.h"

/* The host's settings, while ours are in force, and the failure of the work between. */
typedef struct {
    fenv_t floating_point;
    locale_t locale, c_locale;
    Error error;
} ApiCall;

/*
 * Gives this thread round-to-nearest with denormals and no traps, and the C locale. Threads that it starts
 * inherit the first, and never format or parse a number.
 */
void api_begin(ApiCall *call);

/* Puts the host's settings back. Gives `status` if `ok`, and else reports `call->error`. */
NrStatus api_end(ApiCall *call, bool ok, NrStatus status, NrError *error);

/* Reports a bad argument that is found before api_begin. */
NrStatus api_refuse(NrError *error, const char *message);

/*
 * Checks the `size` of a caller's struct against ours. One from a later header is taken if all that this
 * release does not know of it is zero, which always means the old behaviour.
 */
bool api_check_size(const void *given, size_t given_size, size_t our_size, const char *type, Error *error);

/* Far above any video, and low enough that counting on cannot overflow or lose a digit in JSON. */
#define MAX_API_INDEX (INT64_C(1) << 48)

/* Fails unless a stream may start at this index. */
bool api_check_index(int64_t index, Error *error);

#endif
