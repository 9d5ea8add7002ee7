/*
 * Decodes a blob into system calls on event, timer and signal descriptors.
 *
 * A blob is "FDS1" and then records: an operation, a slot, a size (a byte each), and that many bytes.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MAGIC "FDS1"
#define SLOTS 4
#define MOST_RECORDS 64

enum { OP_EVENT = 1, OP_TIMER, OP_SIGNAL, OP_CLOSE, OP_READ, OP_WRITE, OP_ARM, OP_IOCTL };

static int slots[SLOTS] = {-1, -1, -1, -1};
static unsigned char blob[16384];

static void fill(int *slot, int fd)
{
	if (*slot >= 0)
		close(*slot);
	*slot = fd;
}

static void perform(int operation, int *slot, const unsigned char *bytes, size_t size)
{
	union {
		unsigned char bytes[512];
		uint32_t word;
		sigset_t signals;
		struct itimerspec times;
	} data = {{0}};

	memcpy(data.bytes, bytes, size);
	switch (operation) {
	case OP_EVENT:
		fill(slot, eventfd(data.word, EFD_NONBLOCK));
		break;
	case OP_TIMER:
		fill(slot, timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK));
		break;
	case OP_SIGNAL:
		fill(slot, signalfd(-1, &data.signals, SFD_NONBLOCK));
		break;
	case OP_CLOSE:
		fill(slot, -1);
		break;
	case OP_READ:
		read(*slot, data.bytes, data.bytes[0]);
		break;
	case OP_WRITE:
		write(*slot, data.bytes, size);
		break;
	case OP_ARM:
		timerfd_settime(*slot, 0, &data.times, NULL);
		break;
	case OP_IOCTL:
		/* The request, and then what its argument points to. Nothing may make a read block. */
		if (data.word != FIONBIO)
			ioctl(*slot, data.word, data.bytes + sizeof(data.word));
		break;
	}
}

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	ssize_t size = read(fd, blob, sizeof(blob)), at = strlen(MAGIC);

	if (size < 0) {
		fprintf(stderr, "usage: %s BLOB\n", argv[0]);
		return 2;
	}
	close(fd);
	if (size < at || memcmp(blob, MAGIC, at))
		return 0;
	for (int count = 0; count < MOST_RECORDS && at + 3 <= size; count++) {
		const unsigned char *record = blob + at;

		at += 3 + record[2];
		if (at > size)
			break;
		perform(record[0], &slots[record[1] % SLOTS], record + 3, record[2]);
	}
	return 0;
}
