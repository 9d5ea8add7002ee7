upstream:
  package: catdoc
  tarball: catdoc_0.95.orig.tar.gz
  sha256: 0d6ef66ff18d93915e62d77845194ba92bf49b60305c51f866a6f55421e37a79
  root: catdoc-0.95
debian:
  tarball: catdoc_0.95-6~deb12u1.debian.tar.xz
  sha256: ae5c18a3be904ab23d5e7b30344d675b8a67ee5bba7223038cdd6f6ca4d9e226
  patches:
    - 01-amd64_fixes.patch
    - 03-Type_fixes.patch
    - 04-XLS_parsing_improvements.patch
    - 05-CVE-2017-11110.patch
    - 06-Fix_OLENAMELENGTH.patch
    - 0007-Added-guards-against-a-signed-text-length-when-parsi.patch
    - 0008-Added-a-guard-against-a-product-overflow-when-proces.patch
    - 0009-Added-guards-against-invalid-sector-sizes-when-tryin.patch
language: c
tests: model-written
