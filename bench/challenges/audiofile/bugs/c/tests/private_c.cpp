// IMA blocks of any valid size decode, with or without padding.
#include <vector>

#include "wave.h"

int main() {
  const int layouts[][3] = {{1, 9, 8}, {2, 9, 16}, {1, 17, 32}, {2, 505, 512}, {1, 4089, 2048}};
  for (auto &layout : layouts) {
    int channels = layout[0], frames = layout[1], align = layout[2];
    std::string block = u16(1234) + std::string(align - 2, '\0');
    AFfilehandle file = openWave(format(0x11, channels, align, 4, u16(2) + u16(frames)) +
                                 chunk("data", block + block));
    std::vector<int16_t> samples(2 * frames * channels);
    CHECK(afReadFrames(file, AF_DEFAULT_TRACK, samples.data(), 2 * frames) == 2 * frames);
    CHECK(samples[0] == 1234 && samples[frames * channels] == 1234);
    afCloseFile(file);
  }
}
