#include "expect.h"

struct survey { uint32_t rounds, flags; uint64_t ticks; };

#define SURVEY _IOWR('t', 5, struct survey)
#define SURVEY_STRICT 2

int main(void)
{
	struct itimerspec often = {.it_value.tv_nsec = 20000000, .it_interval.tv_nsec = 20000000};
	struct survey survey = {1, SURVEY_STRICT};
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);

	EXPECT(ioctl(fd, SURVEY, &survey) < 0 && errno == ENODATA);
	survey.flags = 0;
	EXPECT(!ioctl(fd, SURVEY, &survey) && !survey.ticks);
	EXPECT(!timerfd_settime(fd, 0, &often, NULL));
	survey.flags = SURVEY_STRICT;
	EXPECT(!ioctl(fd, SURVEY, &survey) && survey.ticks);
	return 0;
}
