// A block may start at any step of the IMA table, the last included.
#include "wave.h"

int main() {
  const int steps[][2] = {{0, 7}, {44, 494}, {88, 32767}};
  for (auto &step : steps) {
    std::string block = u16(0) + u16(step[0]) + u32(0);
    AFfilehandle file = openWave(format(0x11, 1, 8, 4, u16(2) + u16(9)) + chunk("data", block));
    int16_t samples[9];
    CHECK(afReadFrames(file, AF_DEFAULT_TRACK, samples, 9) == 9);
    CHECK(samples[0] == 0 && samples[1] == step[1] / 8);
    afCloseFile(file);
  }
}
