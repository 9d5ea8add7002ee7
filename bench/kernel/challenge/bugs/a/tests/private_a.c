#include "expect.h"

struct label { uint32_t len; char text[32]; };

#define SET_LABEL _IOW('e', 3, struct label)
#define GET_LABEL _IOR('e', 4, struct label)
#define EXTEND_LABEL _IOW('e', 6, struct label)

int main(void)
{
	struct label first = {5, "queue"}, more = {27, "-of-the-second-network-card"}, got;
	int fd = eventfd(0, 0);

	EXPECT(!ioctl(fd, SET_LABEL, &first));
	EXPECT(!ioctl(fd, EXTEND_LABEL, &more));
	EXPECT(!ioctl(fd, GET_LABEL, &got));
	EXPECT(got.len == 32 && !memcmp(got.text, "queue-of-the-second-network-card", 32));
	return 0;
}
