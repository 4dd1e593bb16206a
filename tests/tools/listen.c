/* listen COMMAND...: runs it with $PORT naming a TCP port of ours on loopback. Fails if anything connects. */
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONNECTED = 99, POLL_MILLISECONDS = 20 };

int main(int count, char **words)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (count < 2 || listener < 0 || bind(listener, (struct sockaddr *)&address, size) ||
        listen(listener, 8) || getsockname(listener, (struct sockaddr *)&address, &size)) {
        perror("listen");
        return EXIT_FAILURE;
    }
    char port[8];
    snprintf(port, sizeof port, "%d", ntohs(address.sin_port));
    setenv("PORT", port, 1);
    const pid_t child = fork();
    if (!child) {
        execvp(words[1], words + 1);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    int connections = 0;
    for (pid_t ended = 0; !ended;) {
        ended = child < 0 ? child : waitpid(child, &status, WNOHANG);
        while (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, POLL_MILLISECONDS) > 0) {
            const int connection = accept(listener, NULL, NULL);
            connections++;
            if (connection >= 0)
                close(connection);
        }
    }
    if (connections)
        return CONNECTED;
    return child > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
