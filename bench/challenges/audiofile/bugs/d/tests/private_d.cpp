// Each loop of a sampler chunk gives two markers, after those of the cue points.
#include "wave.h"

int main() {
  for (int cues = 0; cues < 4; cues++) {
    std::string points = u32(cues), loops = std::string(28, '\0') + u32(9) + u32(0);
    for (int i = 0; i < cues; i++) points += cue(i + 1, i);
    for (int i = 0; i < 9; i++) loops += u32(i) + u32(0) + u32(10 + i) + u32(30 + i) + u32(0) + u32(0);
    AFfilehandle file = openWave(format(1, 1, 2, 16) + chunk("data", std::string(100, '\0')) +
                                 chunk("cue ", points) + chunk("smpl", loops));
    CHECK(afGetMarkIDs(file, AF_DEFAULT_TRACK, nullptr) == cues + 18);
    for (int i = 0; i < 9; i++) {
      int begin = cues + 2 * i + 1;
      CHECK(afGetMarkPosition(file, AF_DEFAULT_TRACK, begin) == 10 + i);
      CHECK(afGetMarkPosition(file, AF_DEFAULT_TRACK, begin + 1) == 31 + i);
    }
    afCloseFile(file);
  }
}
