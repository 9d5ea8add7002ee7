upstream:
  package: unzip
  tarball: unzip_6.0.orig.tar.gz
  sha256: 036d96991646d0449ed0aa952e4fbe21b476ce994abc276e49d30e686708bd37
  root: unzip60
debian:
  tarball: unzip_6.0-28.debian.tar.xz
  sha256: e51364116c84739c591728ecc841113a914fa11358fd10ff0d6813524d811bb9
  patches:
    - 02-this-is-debian-unzip.patch
    - 03-include-unistd-for-kfreebsd.patch
    - 04-handle-pkware-verification-bit.patch
    - 05-fix-uid-gid-handling.patch
    - 06-initialize-the-symlink-flag.patch
    - 07-increase-size-of-cfactorstr.patch
    - 08-allow-greater-hostver-values.patch
    - 09-cve-2014-8139-crc-overflow.patch
    - 10-cve-2014-8140-test-compr-eb.patch
    - 11-cve-2014-8141-getzip64data.patch
    - 12-cve-2014-9636-test-compr-eb.patch
    - 13-remove-build-date.patch
    - 14-cve-2015-7696.patch
    - 15-cve-2015-7697.patch
    - 16-fix-integer-underflow-csiz-decrypted.patch
    - 17-restore-unix-timestamps-accurately.patch
    - 18-cve-2014-9913-unzip-buffer-overflow.patch
    - 19-cve-2016-9844-zipinfo-buffer-overflow.patch
    - 20-cve-2018-1000035-unzip-buffer-overflow.patch
    - 21-fix-warning-messages-on-big-files.patch
    - 22-cve-2019-13232-fix-bug-in-undefer-input.patch
    - 23-cve-2019-13232-zip-bomb-with-overlapped-entries.patch
    - 24-cve-2019-13232-do-not-raise-alert-for-misplaced-central-directory.patch
    - 25-cve-2019-13232-fix-bug-in-uzbunzip2.patch
    - 26-cve-2019-13232-fix-bug-in-uzinflate.patch
    - 28-cve-2022-0529-and-cve-2022-0530.patch
language: c
tests: model-written
samples:
  - testmake.zip
