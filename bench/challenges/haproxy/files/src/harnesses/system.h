/* The network, clock and files that HAProxy sees, by way of the linker's --wrap. */
#ifndef HARNESS_SYSTEM_H
#define HARNESS_SYSTEM_H

#include "proxy.h"

#define CONFIG_PATH "/etc/haproxy/haproxy.cfg"

/* Set while HAProxy runs. At other times the caller is the fuzzer, which needs the real system. */
extern int system_simulated;

/* Queues a client on the listening socket. */
void system_connect_client(struct bytes request, struct bytes response);

/* In proxy.c: the text of CONFIG_PATH, and what to do when the last connection has closed. */
extern const char proxy_config[];
void proxy_leave_loop(void);

#endif
