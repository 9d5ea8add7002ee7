upstream:
  package: audiofile
  tarball: audiofile_0.3.6.orig.tar.gz
  sha256: cdc60df19ab08bfe55344395739bb08f50fc15c92da3962fac334d3bff116965
  root: audiofile-0.3.6
debian:
  tarball: audiofile_0.3.6-5+deb12u1.debian.tar.xz
  sha256: 5b73f0250536ccded0d7530ecb7575387c306b9499aff2d56297abaa7a27d548
  patches:
  - 01_gcc6.patch
  - 02_hurd.patch
  - 03_CVE-2015-7747.patch
  - 04_clamp-index-values-to-fix-index-overflow-in-IMA.cpp.patch
  - 05_Always-check-the-number-of-coefficients.patch
  - 06_Check-for-multiplication-overflow-in-MSADPCM-decodeSam.patch
  - 07_Check-for-multiplication-overflow-in-sfconvert.patch
  - 08_Fix-signature-of-multiplyCheckOverflow.-It-returns-a-b.patch
  - 09_Actually-fail-when-error-occurs-in-parseFormat.patch
  - 10_Check-for-division-by-zero-in-BlockCodec-runPull.patch
  - 11_CVE-2018-13440.patch
  - 12_CVE-2018-17095.patch
  - 13-Fix-CVE-2022-24599.patch
  - 14-Partial-fix-of-CVE-2019-13147.patch
  - 15-Partial-fix-of-CVE-2019-13147.patch
language: c++
tests: upstream
