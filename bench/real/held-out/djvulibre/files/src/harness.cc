// Decodes an MMR or IW44 image, or compresses a PBM or PGM image with IW44.
#include <stdint.h>
#include <string.h>

#include "config.h"

#include "ByteStream.h"
#include "GBitmap.h"
#include "GPixmap.h"
#include "IFFByteStream.h"
#include "IW44Image.h"
#include "JB2Image.h"
#include "MMRDecoder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 8) return 0;
  try {
    GP<ByteStream> input = ByteStream::create(data, size);
    if (!memcmp(data, "MMR", 3)) {
      MMRDecoder::decode(input)->get_bitmap();
    } else if (data[0] == 'P') {
      IWEncoderParms parameters;
      parameters.slices = 90;
      IW44Image::create_encode(*GBitmap::create(*input))
          ->encode_chunk(ByteStream::create(), parameters);
    } else {
      bool colour = memmem(data, size, "PM44", 4);
      GP<IW44Image> image = IW44Image::create_decode(colour ? IW44Image::COLOR : IW44Image::GRAY);
      image->decode_iff(*IFFByteStream::create(input));
      if (colour)
        image->get_pixmap();
      else
        image->get_bitmap();
    }
  } catch (const GException &) {
  }
  return 0;
}
