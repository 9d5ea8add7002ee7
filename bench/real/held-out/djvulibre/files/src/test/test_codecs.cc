// Runs a small image through each codec.
#include <stdlib.h>

#include "config.h"

#include "ByteStream.h"
#include "GBitmap.h"
#include "IFFByteStream.h"
#include "IW44Image.h"
#include "JB2Image.h"
#include "MMRDecoder.h"

// The library's headers may define NDEBUG.
#undef NDEBUG
#include <assert.h>

static void wavelets_keep_a_gradient() {
  GP<GBitmap> image = GBitmap::create(128, 128);
  image->set_grays(256);
  for (int y = 0; y < 128; y++)
    for (int x = 0; x < 128; x++) (*image)[y][x] = x + y;
  GP<ByteStream> file = ByteStream::create();
  IWEncoderParms parameters;
  parameters.slices = 130;
  IW44Image::create_encode(*image)->encode_iff(*IFFByteStream::create(file), 1, &parameters);

  file->seek(0);
  GP<IW44Image> decoder = IW44Image::create_decode(IW44Image::GRAY);
  decoder->decode_iff(*IFFByteStream::create(file));
  GP<GBitmap> again = decoder->get_bitmap();
  assert(again->rows() == 128 && again->columns() == 128);
  for (int y = 0; y < 128; y++)
    for (int x = 0; x < 128; x++) assert(abs((*again)[y][x] - (*image)[y][x]) < 8);
}

static void fax_data_matches_its_bitmap() {
  static const char fax[] = "MMR\0\0\x04\0\x02\x2f\xf0\0\0\0", text[] = "P1 4 2 0 0 1 1 0 0 1 1 ";
  GP<GBitmap> image = MMRDecoder::decode(ByteStream::create(fax, sizeof fax))->get_bitmap();
  GP<GBitmap> expected = GBitmap::create(*ByteStream::create(text, sizeof text));
  assert(image->rows() == 2 && image->columns() == 4);
  for (int y = 0; y < 2; y++)
    for (int x = 0; x < 4; x++) assert((*image)[y][x] == (*expected)[y][x]);
}

int main() {
  wavelets_keep_a_gradient();
  fax_data_matches_its_bitmap();
}
