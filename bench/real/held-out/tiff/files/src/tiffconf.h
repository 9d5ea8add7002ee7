/* The public configuration: a little-endian 64-bit host, and a few built-in codecs. */
#pragma once
#include <inttypes.h>
#include <stddef.h>

#define TIFF_SSIZE_T int64_t
#define HAVE_IEEEFP 1
#define HOST_FILLORDER FILLORDER_LSB2MSB
#define HOST_BIGENDIAN 0
#define LZW_SUPPORT 1
#define PACKBITS_SUPPORT 1
#define STRIPCHOP_DEFAULT TIFF_STRIPCHOP
#define SUBIFD_SUPPORT 1
#define DEFAULT_EXTRASAMPLE_AS_ALPHA 1
