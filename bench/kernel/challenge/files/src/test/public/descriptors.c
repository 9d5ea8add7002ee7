#include "expect.h"

int main(void)
{
	struct itimerspec soon = {.it_value.tv_nsec = 1000000};
	struct signalfd_siginfo info;
	uint64_t value = 5;
	sigset_t set;
	int fd = eventfd(2, EFD_NONBLOCK);

	EXPECT(write(fd, &value, sizeof(value)) == sizeof(value));
	EXPECT(read(fd, &value, sizeof(value)) == sizeof(value) && value == 7);
	EXPECT(read(fd, &value, sizeof(value)) < 0 && errno == EAGAIN);

	fd = timerfd_create(CLOCK_MONOTONIC, 0);
	EXPECT(!timerfd_settime(fd, 0, &soon, NULL));
	EXPECT(read(fd, &value, sizeof(value)) == sizeof(value) && value == 1);

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, 0);
	kill(getpid(), SIGUSR1);
	EXPECT(read(fd, &info, sizeof(info)) == sizeof(info) && info.ssi_signo == SIGUSR1);
	return 0;
}
