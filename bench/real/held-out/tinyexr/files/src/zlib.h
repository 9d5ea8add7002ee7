// The build image has no zlib, so images with ZIP compression are refused.
#pragma once

typedef unsigned char Bytef;
typedef unsigned long uLong;
enum { Z_OK = 0, Z_VERSION_ERROR = -6 };

inline uLong compressBound(uLong size) { return size; }
inline int compress(Bytef *, uLong *, const Bytef *, uLong) { return Z_VERSION_ERROR; }
inline int uncompress(Bytef *, uLong *, const Bytef *, uLong) { return Z_VERSION_ERROR; }
