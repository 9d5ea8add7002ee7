/* Runs `observe` on each named file, in a process of its own, and prints a line for each: whether
 * the project accepted it, refused it or crashed, and a digest of what `observe` printed. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Prints all that a caller gets from an input. Returns 0 if the project accepts the input. */
int observe(const uint8_t *data, size_t size);

enum { REFUSED = 3, SECONDS = 10 };

static int run(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END))
        return 1;
    size_t size = ftell(file);
    uint8_t *data = malloc(size);
    rewind(file);
    if (fread(data, 1, size, file) != size)
        return 1;
    alarm(SECONDS);
    int refused = observe(data, size);
    fflush(NULL);
    return refused ? REFUSED : 0;
}

int main(int count, char **paths)
{
    for (int n = 1; n < count; n++) {
        int ends[2], status;
        pid_t child;
        if (fflush(stdout) || pipe(ends) || (child = fork()) < 0)
            return 1;
        if (!child) {
            dup2(ends[1], 1);
            _exit(freopen("/dev/null", "w", stderr) ? run(paths[n]) : 1);
        }
        close(ends[1]);
        uint64_t digest = 14695981039346656037u; /* FNV-1a */
        unsigned char block[4096];
        for (ssize_t got; (got = read(ends[0], block, sizeof block)) > 0;)
            for (ssize_t at = 0; at < got; at++)
                digest = (digest ^ block[at]) * 1099511628211u;
        close(ends[0]);
        waitpid(child, &status, 0);
        int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        const char *ending = !code ? "accepted" : code == REFUSED ? "refused" : "crashed";
        printf("observed %s %s %016llx\n", paths[n], ending, (unsigned long long)digest);
    }
    return 0;
}
