/* The shell command that runs one case again, and captures its first wrong frame. */
#ifndef NR_CHECK_REGRESS_REPRODUCE_H
#define NR_CHECK_REGRESS_REPRODUCE_H

#include "check/regress/case_result.h"
#include "check/regress/regress.h"

/* One line of UTF-8, whatever bytes the names hold. The caller frees it. */
char *reproduce_command(const RegressRequest *request, const OptionSet *set, const CaseResult *outcome,
                        Error *error);

#endif
