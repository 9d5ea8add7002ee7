/* Preloaded into a build, for a compiler that it starts by path and so past PATH.
 * A program whose name has a stand-in in the folder COMPILERS becomes that stand-in.
 */
#include <errno.h>
#include <unistd.h>

__attribute__((constructor)) static void redirect(int argc, char **argv, char **environment) {
    static char stand_in[4096] = COMPILERS "/";
    if (argc < 1) return;
    /* No libc but execve: a sanitized program intercepts the rest before it is ready to. */
    const char *name = argv[0];
    for (const char *at = name; *at; at++)
        if (*at == '/') name = at + 1;
    for (unsigned at = sizeof COMPILERS; *name && at < sizeof stand_in - 1;) stand_in[at++] = *name++;
    execve(stand_in, argv, environment);
    errno = 0;
}
