// Reads an audio file as 16-bit mono.
#include <audiofile.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

static const int kFramesPerRead = 256, kMostReads = 64, kMostChannels = 8;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    afSetErrorHandler(NULL);
    int fd = memfd_create("audio", 0);
    if (fd < 0)
        return 0;
    if (pwrite(fd, data, size, 0) != (ssize_t)size) {
        close(fd);
        return 0;
    }
    AFfilehandle file = afOpenFD(fd, "r", AF_NULL_FILESETUP);
    if (!file) {
        close(fd);
        return 0;
    }
    int channels = afGetChannels(file, AF_DEFAULT_TRACK);
    if (channels > 0 && channels <= kMostChannels) {
        afSetVirtualSampleFormat(file, AF_DEFAULT_TRACK, AF_SAMPFMT_TWOSCOMP, 16);
        afSetVirtualChannels(file, AF_DEFAULT_TRACK, 1);
        std::vector<int16_t> frames(kFramesPerRead);
        for (int n = 0; n < kMostReads; n++)
            if (afReadFrames(file, AF_DEFAULT_TRACK, frames.data(), kFramesPerRead) <= 0)
                break;
    }
    afCloseFile(file);
    return 0;
}
