#ifndef NR_CLI_SIGNALS_H
#define NR_CLI_SIGNALS_H

#include "job/stop.h"

/*
 * From now on the first SIGINT or SIGTERM sets the flag, and the second ends the process at once.
 * Unless `has_work_to_save`, so does a wait of a few seconds: a frame on a slow CPU or a stalled pipe can
 * take any time. A closed pipe and a file past its size limit become errors of the write.
 */
const StopFlag *signals_catch(bool has_work_to_save);

/* Once the program has cleared up: if a signal asked it to stop, it now dies of that signal. */
void signals_pass_on(void);

#endif
