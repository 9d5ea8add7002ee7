// Reads the tags and the MPEG header of an MP3 file.
#include <id3/readers.h>
#include <id3/tag.h>
#include <stdint.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ID3_MemoryReader reader(data, size);
    ID3_Tag tag;
    tag.Link(reader, ID3TT_ALL);
    tag.GetMp3HeaderInfo();
    tag.Size();
    return 0;
}
