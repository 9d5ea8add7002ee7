#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

#define FIRST_FD 64
#define FD_COUNT 128
#define REAL(name) extern __typeof__(name) __real_##name

REAL(clock_gettime);
REAL(fcntl);
REAL(fopen);
REAL(gettimeofday);
REAL(open);
REAL(pipe);
REAL(setrlimit);
REAL(sigaction);
REAL(signal);
REAL(sigprocmask);
REAL(stat);
REAL(write);
REAL(writev);

enum role { UNUSED, IDLE, LISTENER, CLIENT, SERVER };

static struct endpoint {
	enum role role;
	struct bytes unread;
	int talking;   /* a web server waits for the request */
	int hangs_up;  /* after <unread> comes the end of the stream, rather than silence */
} endpoints[FD_COUNT];

int system_simulated;
static int client_waiting;
static struct bytes client_says, server_says;
static long long clock_ms = 1700000000000;

void system_connect_client(struct bytes request, struct bytes response)
{
	client_waiting = 1;
	client_says = request;
	server_says = response;
}

static int fail(int error)
{
	errno = error;
	return -1;
}

static struct endpoint *endpoint(int fd)
{
	return fd >= FIRST_FD && fd < FIRST_FD + FD_COUNT ? &endpoints[fd - FIRST_FD] : NULL;
}

static int new_fd(struct endpoint with)
{
	int i;

	for (i = 0; i < FD_COUNT; i++) {
		if (endpoints[i].role == UNUSED) {
			endpoints[i] = with;
			return FIRST_FD + i;
		}
	}
	return fail(EMFILE);
}

static int readable(const struct endpoint *e)
{
	if (e->role == LISTENER)
		return client_waiting;
	return e->talking && (e->unread.size || e->hangs_up);
}

static int loopback(struct sockaddr *address, socklen_t *length, int port)
{
	struct sockaddr_in in = { .sin_family = AF_INET, .sin_port = htons(port) };

	in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	memcpy(address, &in, *length < sizeof(in) ? *length : sizeof(in));
	*length = sizeof(in);
	return 0;
}

/* Sockets */

int __wrap_socket(int domain, int type, int protocol)
{
	return new_fd((struct endpoint){ .role = IDLE });
}

int __wrap_listen(int fd, int backlog)
{
	endpoint(fd)->role = LISTENER;
	return 0;
}

int __wrap_accept4(int fd, struct sockaddr *address, socklen_t *length, int flags)
{
	if (!client_waiting)
		return fail(EAGAIN);
	client_waiting = 0;
	loopback(address, length, 40000);
	return new_fd((struct endpoint){ .role = CLIENT, .unread = client_says, .talking = 1 });
}

int __wrap_connect(int fd, const struct sockaddr *address, socklen_t length)
{
	if (endpoint(fd)->role == SERVER)
		return fail(EISCONN);
	*endpoint(fd) = (struct endpoint){ .role = SERVER, .unread = server_says, .hangs_up = 1 };
	return 0;
}

ssize_t __wrap_recv(int fd, void *buffer, size_t size, int flags)
{
	struct endpoint *e = endpoint(fd);

	if (!readable(e))
		return fail(EAGAIN);
	if (size > e->unread.size)
		size = e->unread.size;
	if (size && buffer)
		memcpy(buffer, e->unread.data, size);
	if (!(flags & MSG_PEEK)) {
		e->unread.data = (const char *)e->unread.data + size;
		e->unread.size -= size;
	}
	return size;
}

ssize_t __wrap_send(int fd, const void *buffer, size_t size, int flags)
{
	endpoint(fd)->talking = 1;
	return size;
}

int __wrap_getsockname(int fd, struct sockaddr *address, socklen_t *length)
{
	return loopback(address, length, 8080);
}

int __wrap_getpeername(int fd, struct sockaddr *address, socklen_t *length)
{
	return loopback(address, length, 40000);
}

int __wrap_getsockopt(int fd, int level, int name, void *value, socklen_t *length)
{
	memset(value, 0, *length);
	if (level == SOL_SOCKET && name == SO_ACCEPTCONN)
		*(int *)value = endpoint(fd)->role == LISTENER;
	return 0;
}

int __wrap_setsockopt(int fd, int level, int name, const void *value, socklen_t length) { return 0; }
int __wrap_bind(int fd, const struct sockaddr *address, socklen_t length) { return 0; }
int __wrap_shutdown(int fd, int how) { return 0; }

/* Where HAProxy would sleep, the client hangs up; after that, the clock jumps. */
int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout)
{
	int ready = 0, connected = 0;
	nfds_t i;

	for (i = 0; i < count; i++) {
		fds[i].revents = fds[i].events & (POLLOUT | (readable(endpoint(fds[i].fd)) ? POLLIN : 0));
		ready += fds[i].revents != 0;
	}
	if (ready || !timeout)
		return ready;

	for (i = 0; i < FD_COUNT; i++) {
		if (endpoints[i].role == CLIENT && !endpoints[i].hangs_up) {
			endpoints[i].hangs_up = 1;
			return fail(EINTR);
		}
		connected |= endpoints[i].role == CLIENT || endpoints[i].role == SERVER;
	}
	if (!connected) {
		proxy_leave_loop();
		return fail(EINTR);
	}
	clock_ms += timeout;
	return 0;
}

/* Files. The only ones that HAProxy reads are its wake-up pipe, and devices that it can do without. */

/* The sanitizer needs real pipes for its symbolizer, while HAProxy is running. */
int __wrap_pipe(int fds[2])
{
	static int made;

	if (made || !system_simulated)
		return __real_pipe(fds);
	made = 1;
	fds[0] = new_fd((struct endpoint){ .role = IDLE });
	fds[1] = new_fd((struct endpoint){ .role = IDLE });
	return 0;
}

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	return fail(EAGAIN);
}

int __wrap_close(int fd)
{
	if (endpoint(fd))
		endpoint(fd)->role = UNUSED;
	return 0;
}

int __wrap_open(const char *path, int flags, int mode)
{
	return system_simulated ? fail(ENOENT) : __real_open(path, flags, mode);
}

ssize_t __wrap_write(int fd, const void *buffer, size_t size)
{
	return endpoint(fd) ? (ssize_t)size : __real_write(fd, buffer, size);
}

/* This is how the log is written. */
ssize_t __wrap_writev(int fd, const struct iovec *pieces, int count)
{
	ssize_t size = 0;

	if (!system_simulated)
		return __real_writev(fd, pieces, count);
	while (count--)
		size += pieces[count].iov_len;
	return size;
}

int __wrap_fcntl(int fd, int command, long argument)
{
	return system_simulated ? 0 : __real_fcntl(fd, command, argument);
}

int __wrap_stat(const char *path, struct stat *status)
{
	if (strcmp(path, CONFIG_PATH) != 0)
		return __real_stat(path, status);
	*status = (struct stat){ .st_mode = S_IFREG | 0644, .st_size = strlen(proxy_config) };
	return 0;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	if (strcmp(path, CONFIG_PATH) != 0)
		return __real_fopen(path, mode);
	return fmemopen((void *)proxy_config, strlen(proxy_config), mode);
}

/* The clock */

int __wrap_gettimeofday(struct timeval *now, void *zone)
{
	if (!system_simulated)
		return __real_gettimeofday(now, zone);
	*now = (struct timeval){ clock_ms / 1000, clock_ms % 1000 * 1000 };
	return 0;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
	if (!system_simulated)
		return __real_clock_gettime(clock, now);
	*now = (struct timespec){ clock_ms / 1000, clock_ms % 1000 * 1000000 };
	return 0;
}

/* The process keeps its owner and limits, and the fuzzer its signals. */

int __wrap_setuid(uid_t uid) { return 0; }
int __wrap_setgid(gid_t gid) { return 0; }
int __wrap_setgroups(size_t count, const gid_t *groups) { return 0; }

int __wrap_setrlimit(int resource, const struct rlimit *limit)
{
	return system_simulated ? 0 : __real_setrlimit(resource, limit);
}

sighandler_t __wrap_signal(int number, sighandler_t handler)
{
	return system_simulated ? SIG_DFL : __real_signal(number, handler);
}

int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	return __real_sigaction(number, system_simulated ? NULL : action, old);
}

int __wrap_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	return __real_sigprocmask(how, system_simulated ? NULL : set, old);
}
