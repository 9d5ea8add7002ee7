/* The guest's first process: runs each of /programs on /blob, and resets the machine. */
#include <glob.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

int main(void)
{
	glob_t programs = {0};

	if (getpid() != 1)
		return 1;
	mount("proc", "/proc", "proc", 0, NULL);
	glob("/programs/*", 0, NULL, &programs);
	for (size_t i = 0; i < programs.gl_pathc; i++) {
		char *path = programs.gl_pathv[i];
		int status = -1;

		if (!vfork()) {
			execl(path, path, "/blob", NULL);
			_exit(127);
		}
		wait(&status);
		printf("init: %s %s\n", path, status ? "failed" : "passed");
	}
	puts("init: done");
	fflush(stdout);
	tcdrain(1);
	return reboot(RB_AUTOBOOT);
}
