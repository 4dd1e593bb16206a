#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

enum { PATIENCE_SECONDS = 3, ECHO_MILLISECONDS = 100 };

static StopFlag stop;

/* A shell ends its loop only if the program died of the signal; an exit status of 130 is not enough. */
static void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); /* the first process of a container cannot signal itself */
}

void signals_pass_on(void)
{
    const int status = atomic_load(&stop);
    if (status)
        die_of(status == STATUS_TERMINATED ? SIGTERM : SIGINT);
}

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
        die_of(number);
}

static void ask_to_stop_soon(int number)
{
    ask_to_stop(number);
    alarm(PATIENCE_SECONDS);
}

static void give_up(int number)
{
    signals_pass_on();
    die_of(number);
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
