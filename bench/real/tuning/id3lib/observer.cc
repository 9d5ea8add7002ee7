// Prints the tags and the MPEG header of an MP3 file.
#include <id3/readers.h>
#include <id3/tag.h>
#include <stdint.h>
#include <stdio.h>

static void print_field(const ID3_Field *field)
{
    const void *bytes = field->GetRawBinary();
    if (!bytes)
        bytes = field->GetRawText();
    if (!bytes)
        bytes = field->GetRawUnicodeText();
    printf("field %d %d %u ", field->GetID(), field->GetType(), (unsigned)field->Get());
    if (bytes)
        fwrite(bytes, 1, field->Size(), stdout);
}

extern "C" int observe(const uint8_t *data, size_t size)
{
    ID3_MemoryReader reader(data, size);
    ID3_Tag tag;
    printf("%zu\n", tag.Link(reader, ID3TT_ALL));
    const Mp3_Headerinfo *mp3 = tag.GetMp3HeaderInfo();
    if (mp3)
        printf("%d %d %d %d %d %u %u %u %u %u\n", mp3->layer, mp3->version, mp3->bitrate,
               mp3->channelmode, mp3->crc, mp3->vbr_bitrate, mp3->frequency, mp3->framesize,
               mp3->frames, mp3->time);
    ID3_Tag::Iterator *frames = tag.CreateIterator();
    while (ID3_Frame *frame = frames->GetNext()) {
        printf("frame %d\n", frame->GetID());
        ID3_Frame::Iterator *fields = frame->CreateIterator();
        while (const ID3_Field *field = fields->GetNext())
            print_field(field);
        delete fields;
    }
    delete frames;
    // A tag of an unknown version has no size that a caller could rely on.
    size_t rendered = tag.Size();
    if (tag.GetSpec() != ID3V2_UNKNOWN)
        printf("size %zu\n", rendered);
    return !mp3 && !tag.NumFrames();
}
