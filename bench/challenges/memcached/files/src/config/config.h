/* What configure finds on little-endian Linux, without extstore, the proxy, SASL or TLS. */
#define _GNU_SOURCE 1
#define ENDIAN_LITTLE 1
#define HAVE_ACCEPT4 1
#define HAVE_CLOCK_GETTIME 1
#define HAVE_EVENTFD 1
#define HAVE_GCC_64ATOMICS 1
#define HAVE_GCC_ATOMICS 1
#define HAVE_GETOPT_LONG 1
#define HAVE_UNISTD_H 1
#define PACKAGE "memcached"
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define VERSION "1.6.18"

#include <inttypes.h>
#include <stdbool.h>
