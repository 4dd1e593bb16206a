#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

enum { PATIENCE_SECONDS = 3, ECHO_MILLISECONDS = 100 };

static StopFlag stop;

/* timeout(1) signals the process and then its group: that is one request, not two. */
static void ask_to_stop(int number)
{
    static atomic_llong first_time;
    const int status = number == SIGTERM ? STATUS_TERMINATED : STATUS_INTERRUPTED;
    const long long now = (long long)(clock_seconds() * 1000);
    long long first = 0;
    if (atomic_compare_exchange_strong(&first_time, &first, now))
        atomic_store(&stop, status);
    else if (now - first > ECHO_MILLISECONDS)
        _exit(status);
}

static void ask_to_stop_soon(int number)
{
    ask_to_stop(number);
    alarm(PATIENCE_SECONDS);
}

static void give_up(int number)
{
    const int status = atomic_load(&stop);
    _exit(status ? status : 128 + number);
}

const StopFlag *signals_catch(bool has_work_to_save)
{
    /* Without SA_RESTART, so that the wait to open a FIFO ends too. */
    const struct sigaction action = {.sa_handler = has_work_to_save ? ask_to_stop : ask_to_stop_soon};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return &stop;
}
