reverse:
  - CVE-2019-7572-Fix-a-buffer-overread-in-IMA_ADPCM_nibble.patch
crashing:
  pov: "RIFF4\0\0\0WAVEfmt \x14\0\0\0\x11\0\x01\0@\x1f\0\0\xa0\x0f\0\0\x0c\0\x04\0\x02\0\x11\0data\x0c\0\0\0\xf4\x01_\0$+29@GNU"
  second: "RIFF4\0\0\0WAVEfmt \x14\0\0\0\x11\0\x01\0@\x1f\0\0\xa0\x0f\0\0\x0c\0\x04\0\x02\0\x11\0data\x0c\0\0\0\xf4\x01Y\0$+29@GNU"
  third: "RIFF@\0\0\0WAVEfmt \x14\0\0\0\x11\0\x02\0@\x1f\0\0\xa0\x0f\0\0\x18\0\x04\0\x02\0\x11\0data\x18\0\0\0\xf4\x01\x0a\0\xf4\x01d\0$+29@GNU\x5ccjqx%,3"
  fourth: "RIFF8\0\0\0WAVEfmt \x14\0\0\0\x11\0\x01\0@\x1f\0\0\xa0\x0f\0\0\x08\0\x04\0\x02\0\x09\0data\x10\0\0\0\xf4\x01\x03\0$+29\xf4\x01Z\0$+29"
valid:
  lowest: "RIFF4\0\0\0WAVEfmt \x14\0\0\0\x11\0\x01\0@\x1f\0\0\xa0\x0f\0\0\x0c\0\x04\0\x02\0\x11\0data\x0c\0\0\0\xf4\x01\0\0$+29@GNU"
  highest: "RIFF4\0\0\0WAVEfmt \x14\0\0\0\x11\0\x01\0@\x1f\0\0\xa0\x0f\0\0\x0c\0\x04\0\x02\0\x11\0data\x0c\0\0\0\xf4\x01X\0$+29@GNU"
  stereo: "RIFFh\0\0\0WAVEfmt \x14\0\0\0\x11\0\x02\0@\x1f\0\0\xa0\x0f\0\0 \0\x04\0\x02\0\x19\0data@\0\0\0\xf4\x01X\0\xf4\x01\0\0$+29@GNU\x5ccjqx%,3:AHOV]dk\xf4\x01\x14\0\xf4\x01W\0$+29@GNU\x5ccjqx%,3:AHOV]dk"
