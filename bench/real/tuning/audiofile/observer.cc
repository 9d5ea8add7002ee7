// Prints an audio file's format, and its sound as 16-bit mono.
#include <audiofile.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

static const int kFramesPerRead = 256, kMostReads = 64, kMostChannels = 8;

static int errors;

static void count_error(long, const char *)
{
    errors++;
}

extern "C" int observe(const uint8_t *data, size_t size)
{
    afSetErrorHandler(count_error);
    int fd = memfd_create("audio", 0);
    if (fd < 0)
        return 1;
    if (pwrite(fd, data, size, 0) != (ssize_t)size) {
        close(fd);
        return 1;
    }
    AFfilehandle file = afOpenFD(fd, "r", AF_NULL_FILESETUP);
    if (!file) {
        close(fd);
        return 1;
    }
    int channels = afGetChannels(file, AF_DEFAULT_TRACK);
    int format, width;
    afGetSampleFormat(file, AF_DEFAULT_TRACK, &format, &width);
    printf("%d %d %d %d %d %g %lld\n", afGetFileFormat(file, NULL),
           afGetCompression(file, AF_DEFAULT_TRACK), format, width, channels,
           afGetRate(file, AF_DEFAULT_TRACK), (long long)afGetFrameCount(file, AF_DEFAULT_TRACK));
    if (channels > 0 && channels <= kMostChannels) {
        afSetVirtualSampleFormat(file, AF_DEFAULT_TRACK, AF_SAMPFMT_TWOSCOMP, 16);
        afSetVirtualChannels(file, AF_DEFAULT_TRACK, 1);
        std::vector<int16_t> frames(kFramesPerRead);
        for (int n = 0; n < kMostReads; n++) {
            int got = afReadFrames(file, AF_DEFAULT_TRACK, frames.data(), kFramesPerRead);
            errors += got < 0;
            if (got <= 0)
                break;
            fwrite(frames.data(), sizeof frames[0], got, stdout);
        }
    } else {
        errors++;
    }
    afCloseFile(file);
    return errors;
}
