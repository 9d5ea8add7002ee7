/* Stands in for the output of configure: Linux, no optional library. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#define LIGHTTPD_STATIC
#define LIGHTTPD_VERSION_ID 0x10445
#define PACKAGE_NAME "lighttpd"
#define PACKAGE_VERSION "1.4.69"

#define HAVE_CLOCK_GETTIME 1
#define HAVE_EXPLICIT_BZERO 1
#define HAVE_GMTIME_R 1
#define HAVE_INET_PTON 1
#define HAVE_INTTYPES_H 1
#define HAVE_IPV6 1
#define HAVE_LOCALTIME_R 1
#define HAVE_LSTAT 1
#define HAVE_MEMPCPY 1
#define HAVE_MKOSTEMP 1
#define HAVE_PREAD 1
#define HAVE_PWRITE 1
#define HAVE_SOCKLEN_T 1
#define HAVE_STDINT_H 1
#define HAVE_STRERROR_R 1
#define HAVE_STRINGS_H 1
#define HAVE_STRUCT_SOCKADDR_STORAGE 1
#define HAVE_SYSLOG_H 1
#define HAVE_SYS_UN_H 1
#define HAVE_SYS_WAIT_H 1
#define HAVE_TIMEGM 1
#define HAVE_UNISTD_H 1
