#include "cli/descriptors.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

void reserve_standard_descriptors(void)
{
    /* open() takes the lowest free number, which is the one at hand. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            _exit(STATUS_FAILED);
}
