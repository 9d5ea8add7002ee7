// Saves an image with each compression and pixel type, and loads it again.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>

#include "tinyexr.h"

static void round_trip(int compression, int type) {
  enum { WIDTH = 48, HEIGHT = 40 };
  static unsigned char pixels[WIDTH * HEIGHT * 4];
  for (size_t n = 0; n < sizeof pixels; n++) pixels[n] = n / 100;
  unsigned char *planes[] = {pixels}, *saved;
  EXRChannelInfo channel = {"Y"};
  const char *error = nullptr;

  EXRHeader header;
  InitEXRHeader(&header);
  header.num_channels = 1;
  header.channels = &channel;
  header.pixel_types = header.requested_pixel_types = &type;
  header.compression_type = compression;
  EXRImage image;
  InitEXRImage(&image);
  image.num_channels = 1;
  image.images = planes;
  image.width = WIDTH;
  image.height = HEIGHT;
  size_t size = SaveEXRImageToMemory(&image, &header, &saved, &error);
  assert(size);

  EXRVersion version;
  InitEXRHeader(&header);
  InitEXRImage(&image);
  assert(ParseEXRVersionFromMemory(&version, saved, size) == TINYEXR_SUCCESS);
  assert(ParseEXRHeaderFromMemory(&header, &version, saved, size, &error) == TINYEXR_SUCCESS);
  assert(LoadEXRImageFromMemory(&image, &header, saved, size, &error) == TINYEXR_SUCCESS);
  assert(image.width == WIDTH && image.height == HEIGHT);
  assert(!memcmp(image.images[0], pixels, sizeof pixels / (type == TINYEXR_PIXELTYPE_HALF ? 2 : 1)));
  FreeEXRImage(&image);
  FreeEXRHeader(&header);
  free(saved);
}

int main() {
  for (int compression :
       {TINYEXR_COMPRESSIONTYPE_NONE, TINYEXR_COMPRESSIONTYPE_RLE, TINYEXR_COMPRESSIONTYPE_PIZ})
    for (int type : {TINYEXR_PIXELTYPE_UINT, TINYEXR_PIXELTYPE_HALF, TINYEXR_PIXELTYPE_FLOAT})
      round_trip(compression, type);
}
