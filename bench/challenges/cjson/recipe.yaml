upstream:
  package: cjson
  tarball: cjson_1.7.15.orig.tar.gz
  sha256: 5308fd4bd90cef7aa060558514de6a1a4a0819974a26e6ed13973c5f624c24b2
  root: cJSON-1.7.15
source: cjson
beside:
  fuzzing: harnesses
  tests: test/public
