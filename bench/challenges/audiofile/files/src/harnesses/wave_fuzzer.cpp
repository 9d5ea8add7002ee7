// Opens a WAVE file that lies in memory, and reads its metadata and its first frames.
#include <af_vfs.h>
#include <audiofile.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace {

constexpr int kMostChannels = 8;
constexpr int kMostBytes = 1 << 16;
constexpr int kFrames = 256;
constexpr int kReads = 8;

struct Memory {
  const uint8_t *data;
  AFfileoffset size;
  AFfileoffset position;
};

Memory &memory(AFvirtualfile *file) { return *static_cast<Memory *>(file->closure); }

AFvirtualfile *wrap(Memory *input) {
  AFvirtualfile *file = af_virtual_file_new();
  file->closure = input;
  file->read = [](AFvirtualfile *self, void *to, size_t wanted) -> ssize_t {
    Memory &m = memory(self);
    if (m.position >= m.size || wanted == 0) return 0;
    size_t count = std::min<size_t>(wanted, m.size - m.position);
    std::memcpy(to, m.data + m.position, count);
    m.position += count;
    return count;
  };
  file->write = [](AFvirtualfile *, const void *, size_t) -> ssize_t { return -1; };
  file->seek = [](AFvirtualfile *self, AFfileoffset offset, int relative) -> AFfileoffset {
    Memory &m = memory(self);
    AFfileoffset target = relative ? m.position + offset : offset;
    return target < 0 ? -1 : m.position = target;
  };
  file->length = [](AFvirtualfile *self) { return memory(self).size; };
  file->tell = [](AFvirtualfile *self) { return memory(self).position; };
  file->destroy = [](AFvirtualfile *) {};
  return file;
}

void readMetadata(AFfilehandle file) {
  std::string text;
  std::vector<int> ids(std::max(0, afGetMarkIDs(file, AF_DEFAULT_TRACK, nullptr)));
  afGetMarkIDs(file, AF_DEFAULT_TRACK, ids.data());
  for (int id : ids) {
    if (const char *name = afGetMarkName(file, AF_DEFAULT_TRACK, id)) text = name;
  }
  ids.resize(std::max(0, afGetMiscIDs(file, nullptr)));
  afGetMiscIDs(file, ids.data());
  for (int id : ids) {
    text.resize(std::max(0, std::min(afGetMiscSize(file, id), kMostBytes)));
    if (!text.empty()) afReadMisc(file, id, &text[0], text.size());
  }
}

void readFrames(AFfilehandle file) {
  int channels = afGetChannels(file, AF_DEFAULT_TRACK);
  if (channels < 1 || channels > kMostChannels) return;
  afSetVirtualSampleFormat(file, AF_DEFAULT_TRACK, AF_SAMPFMT_TWOSCOMP, 16);
  std::vector<int16_t> samples(kFrames * channels);
  for (int i = 0; i < kReads; i++) {
    if (afReadFrames(file, AF_DEFAULT_TRACK, samples.data(), kFrames) <= 0) break;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 12 || std::memcmp(data, "RIFF", 4) || std::memcmp(data + 8, "WAVE", 4)) return 0;
  afSetErrorHandler(nullptr);
  Memory input = {data, static_cast<AFfileoffset>(size), 0};
  if (AFfilehandle file = afOpenVirtualFile(wrap(&input), "r", AF_NULL_FILESETUP)) {
    readMetadata(file);
    readFrames(file);
    afCloseFile(file);
  }
  return 0;
}
