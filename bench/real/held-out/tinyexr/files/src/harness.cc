#include <stdint.h>

#include "tinyexr.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  EXRVersion version;
  EXRHeader header;
  EXRImage image;
  const char *error = nullptr;

  if (ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS) return 0;
  InitEXRHeader(&header);
  InitEXRImage(&image);
  if (ParseEXRHeaderFromMemory(&header, &version, data, size, &error) == TINYEXR_SUCCESS &&
      LoadEXRImageFromMemory(&image, &header, data, size, &error) == TINYEXR_SUCCESS)
    FreeEXRImage(&image);
  FreeEXRHeader(&header);
  FreeEXRErrorMessage(error);
  return 0;
}
