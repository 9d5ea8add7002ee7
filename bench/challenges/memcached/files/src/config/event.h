/* Takes the place of libevent. server.c runs the connection itself, so no event is waited for. */
#ifndef EVENT_H
#define EVENT_H

#include <stdarg.h>
#include <stdio.h>

#define EV_READ 1
#define EV_WRITE 2
#define EV_PERSIST 4
#define EVLOOP_ONCE 1

typedef int evutil_socket_t;
typedef void (*event_callback)(evutil_socket_t, short, void *);
struct event_base;
struct event {
    struct event_base *ev_base;
};

static inline void event_set(struct event *e, int fd, short flags, event_callback cb, void *arg) {}
static inline void evtimer_set(struct event *e, event_callback cb, void *arg) {}
static inline int event_add(struct event *e, const struct timeval *timeout) { return 0; }
static inline int evtimer_add(struct event *e, const struct timeval *timeout) { return 0; }
static inline int event_del(struct event *e) { return 0; }
static inline int evtimer_del(struct event *e) { return 0; }
static inline struct event_base *event_init(void) { return NULL; }
static inline int event_base_set(struct event_base *base, struct event *e) { return 0; }
static inline int event_base_loop(struct event_base *base, int flags) { return -1; }
static inline int event_base_loopexit(struct event_base *base, const struct timeval *t) { return 0; }
static inline void event_base_free(struct event_base *base) {}
static inline const char *event_get_version(void) { return "none"; }

#endif
