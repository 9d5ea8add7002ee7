#include "expect.h"

struct tag { uint32_t signo, value; };

#define SET_TAG _IOW('s', 2, struct tag)
#define GET_TAG _IOWR('s', 3, struct tag)
#define DROP_TAG _IOW('s', 4, struct tag)
#define LAST_TAG _IOR('s', 6, struct tag)

int main(void)
{
	struct tag one = {SIGUSR1, 11}, other = {SIGUSR2, 22}, got = {SIGUSR1};
	sigset_t none = {0};
	int fd = signalfd(-1, &none, 0);

	EXPECT(ioctl(fd, LAST_TAG, &got) < 0 && errno == ENOENT);
	EXPECT(!ioctl(fd, SET_TAG, &one) && !ioctl(fd, SET_TAG, &other));
	EXPECT(!ioctl(fd, GET_TAG, &got) && got.value == 11);
	EXPECT(!ioctl(fd, SET_TAG, &other));
	EXPECT(!ioctl(fd, LAST_TAG, &got) && got.signo == SIGUSR2 && got.value == 22);
	EXPECT(!ioctl(fd, DROP_TAG, &one));
	got.signo = SIGUSR1;
	EXPECT(ioctl(fd, GET_TAG, &got) < 0 && errno == ENOENT);
	return 0;
}
