upstream:
  package: libsdl1.2
  tarball: libsdl1.2_1.2.15+dfsg2.orig.tar.gz
  sha256: ec4d5ea4714b92f840aafcf8c759cf7914827f632e19f42b18ba6f6489f0f5e9
  root: SDL-1.2.15
debian:
  tarball: libsdl1.2_1.2.15+dfsg2-8.debian.tar.xz
  sha256: f1e294c33ad395f3b0dc473ff33b84405ac7fc465e3c9d2a25fee576a96e9fc7
  patches:
  - x11_keytounicode.diff
  - fix_build_joystick_freebsd.diff
  - SDL-1.2.15-vec_perm-ppc64le.patch
  - CVE-2019-7638-CVE-2019-7636-Refuse-loading-BMP-images-wit.patch
  - Reject-2-3-5-6-7-bpp-BMP-images.patch
  - CVE-2019-7637.patch
  - Remove-initial-declaration-from-for-loop.patch
  - CVE-2019-7572-Fix-a-buffer-overread-in-IMA_ADPCM_nibble.patch
  - CVE-2019-7578.patch
  - CVE-2019-7574-Fix-a-buffer-overread-in-IMA_ADPCM_decode.patch
  - CVE-2019-7577-Fix-a-buffer-overread-in-MS_ADPCM_decode.patch
  - CVE-2019-7577-1_2.patch
  - CVE-2019-7572-Fix-a-buffer-overwrite-in-IMA_ADPCM_decode.patch
  - CVE-2019-7573-CVE-2019-7576-Fix-buffer-overreads-in-InitM.patch
  - CVE-2019-7575-Fix-a-buffer-overwrite-in-MS_ADPCM_decode.patch
  - CVE-2019-7635-Reject-BMP-images-with-pixel-colors-out-the.patch
  - CVE-2019-13616.patch
  - CVE-2019-7637-2.patch
  - SDL_bmp.c-reject-bmp-files-with-zero-bpp.patch
  - properly_handle_focus_events.patch
  - Always-create-a-full-256-entry-map-in-case-color-values-a.patch
  - SDL_x11yuv.c-fix-possible-use-after-free.patch
  - replace-relicenced-SDL_qsort.patch
  - fix_window_resizing.diff
  - fix_joystick_misc_axes.diff
  - sdl-check-for-SDL_VIDEO_X11_BACKINGSTORE.patch
  - avoid_maybe_non-DFSG_file.patch
language: c
tests: model-written
samples:
- test/icon.bmp
- test/sail.bmp
