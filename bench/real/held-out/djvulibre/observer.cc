#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "config.h"

#include "ByteStream.h"
#include "GBitmap.h"
#include "GPixmap.h"
#include "IFFByteStream.h"
#include "IW44Image.h"
#include "JB2Image.h"
#include "MMRDecoder.h"

// Returns 1 if there is no image.
template <class Image> static int print(const GP<Image> &image) {
  if (!image || !image->rows() || !image->columns()) return 1;
  printf("%u %u\n", image->columns(), image->rows());
  for (unsigned y = 0; y < image->rows(); y++)
    fwrite((*image)[y], sizeof *(*image)[y], image->columns(), stdout);
  return 0;
}

extern "C" int observe(const uint8_t *data, size_t size) {
  if (size < 8) return 1;
  try {
    GP<ByteStream> input = ByteStream::create(data, size);
    if (!memcmp(data, "MMR", 3)) return print(MMRDecoder::decode(input)->get_bitmap());
    if (data[0] == 'P') {
      GP<ByteStream> output = ByteStream::create();
      IWEncoderParms parameters;
      parameters.slices = 90;
      IW44Image::create_encode(*GBitmap::create(*input))->encode_chunk(output, parameters);
      output->seek(0);
      for (unsigned char byte; output->read(&byte, 1);) putchar(byte);
      return 0;
    }
    bool colour = memmem(data, size, "PM44", 4);
    GP<IW44Image> image = IW44Image::create_decode(colour ? IW44Image::COLOR : IW44Image::GRAY);
    image->decode_iff(*IFFByteStream::create(input));
    return colour ? print(image->get_pixmap()) : print(image->get_bitmap());
  } catch (const GException &) {
    return 1;
  }
}
