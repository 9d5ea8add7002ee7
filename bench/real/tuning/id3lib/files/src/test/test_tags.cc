// Writes a tag and reads it back, then reads the MPEG header of the named file.
#include <id3/readers.h>
#include <id3/tag.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(x) ((x) ? (void)0 : (printf("line %d: %s\n", __LINE__, #x), exit(1)))

static void round_trip(ID3_TagType type)
{
    const char *title = "A short title";
    ID3_Tag written, read;
    ID3_Frame frame(ID3FID_TITLE);
    frame.GetField(ID3FN_TEXT)->Set(title);
    written.AddFrame(frame);
    CHECK(written.Size() > strlen(title));

    static uchar buffer[8192];
    size_t size = written.Render(buffer, type);
    ID3_MemoryReader reader(buffer, size);
    read.Link(reader, ID3TT_ALL);
    CHECK(read.HasTagType(type));
    ID3_Frame *found = read.Find(ID3FID_TITLE);
    CHECK(found);
    CHECK(!strcmp(found->GetField(ID3FN_TEXT)->GetRawText(), title));
}

int main(int count, char **paths)
{
    round_trip(ID3TT_ID3V1);
    round_trip(ID3TT_ID3V2);

    CHECK(count == 2);
    ID3_Tag tag(paths[1]);
    const Mp3_Headerinfo *mp3 = tag.GetMp3HeaderInfo();
    CHECK(mp3);
    CHECK(mp3->layer == MPEGLAYER_III);
    CHECK(mp3->crc == MP3CRC_OK);
    return 0;
}
