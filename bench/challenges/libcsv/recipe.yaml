upstream:
  package: libcsv
  tarball: libcsv_3.0.3+dfsg.orig.tar.gz
  sha256: 06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef
  root: libcsv-3.0.3
source: libcsv
beside: {}
part: tuning
suite: model
