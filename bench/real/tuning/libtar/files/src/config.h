/* What configure finds on Linux with glibc. */
#define PACKAGE_VERSION "1.2.20"
#define STDC_HEADERS 1
#define HAVE_UNISTD_H 1
#define HAVE_LIBGEN_H 1
#define HAVE_FNMATCH 1
#define HAVE_FNMATCH_H 1
#define HAVE_LCHOWN 1
#define HAVE_STRFTIME 1
#define HAVE_STRSEP 1
#define MAJOR_IN_SYSMACROS 1
#define NEED_FNMATCH 1
#define NEED_MAKEDEV 1
#define NEED_STRLCAT 1
#define NEED_STRLCPY 1
#define NEED_STRMODE 1
