// Makes WAVE files for tests, a chunk at a time.
#include <audiofile.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#define CHECK(test) \
  ((test) ? (void)0 : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #test), std::exit(1)))

inline std::string u16(uint32_t n) { return {char(n), char(n >> 8)}; }
inline std::string u32(uint32_t n) { return u16(n) + u16(n >> 16); }

inline std::string chunk(const char *tag, const std::string &body) {
  return tag + u32(body.size()) + body + std::string(body.size() % 2, '\0');
}

inline std::string format(int tag, int channels, int align, int bits, const std::string &more = "") {
  std::string rates = u32(8000) + u32(8000 * align);
  return chunk("fmt ", u16(tag) + u16(channels) + rates + u16(align) + u16(bits) + more);
}

inline std::string cue(int id, int frame) {
  return u32(id) + u32(frame) + "data" + u32(0) + u32(0) + u32(frame);
}

inline AFfilehandle openWave(const std::string &chunks) {
  std::string bytes = chunk("RIFF", "WAVE" + chunks);
  std::FILE *out = std::fopen("private_test.wav", "wb");
  CHECK(out && std::fwrite(bytes.data(), 1, bytes.size(), out) == bytes.size());
  std::fclose(out);
  AFfilehandle file = afOpenFile("private_test.wav", "r", AF_NULL_FILESETUP);
  CHECK(file);
  return file;
}
