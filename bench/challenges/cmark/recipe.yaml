upstream:
  package: cmark
  tarball: cmark_0.30.2.orig.tar.gz
  sha256: 6c7d2bcaea1433d977d8fed0b55b71c9d045a7cdf616e3cd2dce9007da753db3
  root: cmark-0.30.2
source: cmark
part: tuning
beside:
  test: harnesses
  api_test: test/public
