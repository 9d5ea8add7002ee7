#define ENABLE_FLAC 0
#define HAVE_FCNTL_H 1
#define HAVE_UNISTD_H 1
#define PACKAGE "audiofile"
#define VERSION "0.3.6"
