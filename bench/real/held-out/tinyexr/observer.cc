#include <stdint.h>
#include <stdio.h>

#include "tinyexr.h"

static void print(const EXRHeader &header, unsigned char **planes, int width, int height,
                  size_t stride) {
  printf("%d %d\n", width, height);
  for (int c = 0; planes && c < header.num_channels; c++) {
    size_t bytes = header.pixel_types[c] == TINYEXR_PIXELTYPE_HALF ? 2 : 4;
    printf("%s %d\n", header.channels[c].name, header.pixel_types[c]);
    for (int y = 0; y < height; y++) fwrite(planes[c] + y * stride * bytes, bytes, width, stdout);
  }
}

extern "C" int observe(const uint8_t *data, size_t size) {
  EXRVersion version;
  EXRHeader header;
  EXRImage image;
  const char *error = nullptr;

  InitEXRHeader(&header);
  InitEXRImage(&image);
  if (ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS ||
      ParseEXRHeaderFromMemory(&header, &version, data, size, &error) != TINYEXR_SUCCESS ||
      LoadEXRImageFromMemory(&image, &header, data, size, &error) != TINYEXR_SUCCESS)
    return 1;
  for (const EXRImage *level = &image; level; level = level->next_level) {
    print(header, level->images, level->width, level->height, level->width);
    for (int n = 0; n < level->num_tiles; n++) {
      const EXRTile &tile = level->tiles[n];
      printf("tile %d %d\n", tile.offset_x, tile.offset_y);
      print(header, tile.images, tile.width, tile.height, header.tile_size_x);
    }
  }
  FreeEXRImage(&image);
  FreeEXRHeader(&header);
  return 0;
}
