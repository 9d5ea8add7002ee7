/* What configure finds on Linux with glibc. */
#define PACKAGE_VERSION "0.99.beta20"
#define HAVE_ARPA_INET_H 1
#define HAVE_ENDIAN_H 1
#define HAVE_ERRNO_H 1
#define HAVE_GETTIMEOFDAY 1
#define HAVE_HTONS 1
#define HAVE_SNPRINTF 1
#define HAVE_STRCASECMP 1
#define HAVE_SYS_TIME_H 1
#define HAVE_UNISTD_H 1
#define HAVE_USLEEP 1
#define HAVE_VSNPRINTF 1
