#include "cli/descriptors.h"
#include "cli/filter_command.h"
#include "cli/signals.h"
#include "cli/spelling.h"
#include "cli/terminal.h"

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    JobOptions options = {0};
    Error error = {0};
    bool ok = spelling_check_line_ends(argc, argv, &error) && job_options_parse(&options, argc, argv, &error);
    const Log log = common_log(&options.common, "nrfilter");
    if (ok && !options.files.answered) {
        media_start(&log);
        ok = filter_command(&options, &log, signals_catch(options.settings.resume), &error);
    }
    if (ok)
        return exit_status(STATUS_OK);
    log_print(&log, LOG_ERROR, "%s", error.message);
    signals_pass_on();
    return exit_status(error.status);
}
