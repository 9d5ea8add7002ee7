// A label keeps its first 255 characters, and the next label is still found.
#include "wave.h"

int main() {
  for (size_t length : {1, 254, 255, 256, 1000}) {
    std::string label(length, 'x');
    std::string labels = chunk("labl", u32(1) + label + '\0') + chunk("labl", u32(2) + "next" + '\0');
    AFfilehandle file = openWave(format(1, 1, 2, 16) + chunk("data", std::string(8, '\0')) +
                                 chunk("cue ", u32(2) + cue(1, 0) + cue(2, 1)) +
                                 chunk("LIST", "adtl" + labels));
    CHECK(afGetMarkName(file, AF_DEFAULT_TRACK, 1) == label.substr(0, 255));
    CHECK(afGetMarkName(file, AF_DEFAULT_TRACK, 2) == std::string("next"));
    afCloseFile(file);
  }
}
