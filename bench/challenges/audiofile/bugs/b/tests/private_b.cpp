// An MS ADPCM file may bring up to 255 pairs of coefficients, and use the last.
#include "wave.h"

int main() {
  for (int count : {7, 32, 255}) {
    std::string table = std::string(4 * (count - 1), '\0') + u16(512) + u16(0);
    std::string more = u16(4 + table.size()) + u16(4) + u16(count) + table;
    std::string block = char(count - 1) + u16(16) + u16(100) + u16(50) + '\0';
    AFfilehandle file = openWave(format(2, 1, 8, 4, more) + chunk("data", block));
    int16_t samples[4];
    CHECK(afReadFrames(file, AF_DEFAULT_TRACK, samples, 4) == 4);
    CHECK(samples[0] == 50 && samples[1] == 100 && samples[2] == 200 && samples[3] == 400);
    afCloseFile(file);
  }
}
